import type { StackConnection } from "../observe/connection.ts";
import type { Controllers } from "../observe/controllers.ts";
import { MachineFaults } from "./machines.ts";
import { ProviderFaults } from "./provider.ts";
import { UndoList } from "./undo.ts";

export interface FaultContext extends Pick<StackConnection, "stack" | "folder" | "world"> {
  signal: AbortSignal;
  skip: (reason: string) => never;
}

/** What a test can do to the provider and its surroundings. All of it is undone after the test. */
export class Faults {
  readonly machines: MachineFaults;
  readonly provider: ProviderFaults;
  private readonly undo = new UndoList();

  constructor(context: FaultContext, controllers: Controllers) {
    this.machines = new MachineFaults(context, this.undo);
    this.provider = new ProviderFaults(context, this.undo, controllers);
  }

  undoAll(): Promise<void> {
    return this.undo.undoAll();
  }
}
