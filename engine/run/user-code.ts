// Which code of the user's is running, for whoever must name it when the process goes wrong.
import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isMainThread } from "node:worker_threads";
import { badInput, type RigError } from "../../lib/errors.ts";

/** A file as it loads, one of its tests, or a command. */
export interface UserCode {
  file?: string;
  test?: string;
  /** How long it may take. */
  seconds: number;
}

export const userCodeEvents = new EventEmitter<{
  entered: [id: number, code: UserCode];
  left: [id: number];
  /** A file cannot be used, so no test will run. */
  refused: [error: unknown];
}>();

const origin = new AsyncLocalStorage<UserCode>();
/** The working directory that each file chose as it loaded. Its tests start there. */
const folders = new Map<string | undefined, string>();
let entries = 0;
let active = 0;
let rigsFolder = "";

export async function runUserCode<T>(code: UserCode, run: () => Promise<T>): Promise<T> {
  const id = ++entries;
  if (active++ === 0) rigsFolder = process.cwd();
  userCodeEvents.emit("entered", id, code);
  try {
    moveTo(folders.get(code.file));
    const result = await origin.run(code, run);
    if (code.test === undefined) folders.set(code.file, process.cwd());
    return result;
  } finally {
    if (--active === 0) moveTo(rigsFolder);
    // Within two turns, Node delivers a signal that it sent and a rejection that it left unhandled.
    await nextTurn();
    await nextTurn();
    userCodeEvents.emit("left", id);
  }
}

function moveTo(folder: string | undefined): void {
  // Vitest's threads cannot change it.
  if (folder && isMainThread && existsSync(folder)) process.chdir(folder);
}

/** The code that set off the present callback, even if that code has ended. */
export function originOfCallback(): UserCode | undefined {
  return origin.getStore();
}

export function nameOf({ file, test }: UserCode): string {
  if (!file) return `The test "${test}"`;
  return test === undefined ? `The scenario ${file}` : `The test "${test}" of ${file}`;
}

export function misbehaved(code: UserCode, deed: string): RigError {
  return badInput(`${nameOf(code)} ${deed}`);
}
