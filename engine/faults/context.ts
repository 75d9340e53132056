import type { StackConnection } from "../cluster/connection.ts";
import type { FaultFacts } from "../record/writes.ts";

/** Puts a fault into the test's history, such as ("provider", "killed"). */
export type Note = (object: string, change: string, more?: FaultFacts) => void;

export interface FaultContext extends Pick<StackConnection, "stack" | "folder" | "world"> {
  signal: AbortSignal;
  skip: (reason: string) => never;
  /** Ends the test, for an error that it could not catch. */
  abort: (error: unknown) => void;
}
