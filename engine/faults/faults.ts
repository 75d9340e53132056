import type { Controllers } from "../observe/controllers.ts";
import type { Recorder } from "../observe/history/recorder.ts";
import type { FaultContext, Note } from "./context.ts";
import { MachineFaults } from "./machines.ts";
import { ProviderFaults } from "./provider.ts";
import { UndoList } from "./undo.ts";

/** What a test can do to the provider and its surroundings. All of it is undone after the test. */
export class Faults {
  readonly machines: MachineFaults;
  readonly provider: ProviderFaults;
  private readonly undo = new UndoList();
  private isOver = false;

  constructor(context: FaultContext, controllers: Controllers, recorder: Recorder) {
    const note: Note = (object, change, more) => {
      if (!this.isOver) recorder.noteFault({ object, change, ...more });
    };
    this.machines = new MachineFaults(context, this.undo, note);
    this.provider = new ProviderFaults(context, this.undo, note, controllers);
  }

  undoAll(): Promise<void> {
    this.isOver = true;
    return this.undo.undoAll();
  }
}
