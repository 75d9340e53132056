// What the supervisor and the supervised process tell each other, as lines of JSON.
import type { ChildProcess } from "node:child_process";
import type { Writable } from "node:stream";
import type { RunLogs } from "../../engine/report/write.ts";
import type { UserCode } from "../../engine/run/user-code.ts";
import type { Culprit } from "../../lib/errors.ts";
import type { ProcessRecord } from "../../lib/host/process-table.ts";
import type { Settings } from "../../lib/settings/index.ts";
import type { StackDescription } from "../../lib/stack/description.ts";

export interface Supervised {
  child: ChildProcess;
  orders: Writable;
  lines: AsyncIterable<[string]>;
  exited: Promise<unknown>;
}

/** What the supervisor must see to, if the command does not. */
export interface Duties {
  report?: {
    out: string;
    stack: Pick<StackDescription, "stack" | "folder" | "settings" | "subject">;
    /** The `startedAt` of the report that an earlier run left there. */
    earlier?: string;
  };
  logs?: RunLogs;
  /** The stack of a `rig run`. Null once it is destroyed. */
  throwaway?: { name: string; isOurs: boolean; programs: Settings["programs"] } | null;
}

export interface Failure {
  fault: Culprit;
  message: string;
}

export type Message =
  | { type: "alive" }
  | { type: "duties"; duties: Duties }
  | { type: "entered"; id: number; code: UserCode }
  | { type: "left"; id: number }
  | { type: "children"; children: ProcessRecord[] }
  | { type: "signalled"; signal: string }
  | { type: "failed"; failure: Failure }
  | { type: "done"; status: number };

export type Order = { type: "answer" } | { type: "stop"; signal: string };

export const stopSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
