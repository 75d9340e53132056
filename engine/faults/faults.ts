import type { StackConnection } from "../cluster/connection.ts";
import type { Controllers } from "../observe/controllers.ts";
import type { Write } from "../record/results.ts";
import { MachineFaults } from "./machines.ts";
import { ProviderFaults } from "./provider.ts";
import { UndoList } from "./undo.ts";

/** Puts a fault into the test's history, such as ("provider", "killed"). */
export type Note = (object: string, change: string) => void;

export interface FaultContext extends Pick<StackConnection, "stack" | "folder" | "world"> {
  signal: AbortSignal;
  skip: (reason: string) => never;
}

/** What a test can do to the provider and its surroundings. All of it is undone after the test. */
export class Faults {
  readonly machines: MachineFaults;
  readonly provider: ProviderFaults;
  /** When each fault began and ended, up to the end of the test. */
  readonly history: Write[] = [];
  private readonly undo = new UndoList();
  private isOver = false;

  constructor(context: FaultContext, controllers: Controllers) {
    const note: Note = (object, change) => {
      if (this.isOver) return;
      const at = new Date().toISOString();
      this.history.push({ at, actor: "test", verb: "fault", object, change, deciding: true });
    };
    this.machines = new MachineFaults(context, this.undo, note);
    this.provider = new ProviderFaults(context, this.undo, note, controllers);
  }

  undoAll(): Promise<void> {
    this.isOver = true;
    return this.undo.undoAll();
  }
}
