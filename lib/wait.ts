import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as pause } from "node:timers/promises";
import { inspect } from "node:util";
import { badInput, CheckFailed } from "./errors.ts";

/** `true` when the condition holds; otherwise what was seen instead. Throwing ends the wait. */
export type Condition = () => true | string | Promise<true | string>;

export interface WaitOptions {
  seconds: number;
  signal?: AbortSignal;
  /** How often to look. */
  everyMs?: number;
}

export class TimeoutError extends CheckFailed {}

/** Keeps the time for the waits of one test. */
export interface Timekeeper {
  /** Milliseconds, without those that count against no deadline. */
  now(): number;
  /** Whether the platform is stalled, or a wait is in overtime. */
  isOnHold(): boolean;
  /** Called as a wait of this length runs out. The wait goes on while the result returns true. */
  overtime(timeout: TimeoutError, seconds: number): () => boolean;
}

const pollMs = 100;
const timekeepers = new AsyncLocalStorage<Timekeeper>();

export function withTimekeeper<T>(timekeeper: Timekeeper, work: () => T): T {
  return timekeepers.run(timekeeper, work);
}

/** Whether the present moment counts against no deadline of the current test. */
export function isOnHold(): boolean {
  return timekeepers.getStore()?.isOnHold() ?? false;
}

function now(): number {
  return timekeepers.getStore()?.now() ?? performance.now();
}

/** A scenario runs with no check of its types, and a wait with no deadline would pass or hang. */
function checkCall(wait: string, condition: unknown, options: unknown): void {
  const { seconds, signal, everyMs = pollMs, ...others } = { ...(options as WaitOptions) };
  const [stranger] = typeof options === "object" ? Object.keys(others) : [];
  const isLength = (value: number): boolean => Number.isFinite(value) && value >= 0;
  const mistake = [
    typeof condition !== "function" && `the condition is ${inspect(condition)}, and no function`,
    stranger && `${stranger} is no option`,
    !isLength(seconds) && `seconds is ${inspect(seconds)}`,
    !isLength(everyMs) && `everyMs is ${inspect(everyMs)}`,
    signal !== undefined && !(signal instanceof AbortSignal) && "signal is no AbortSignal",
  ].find(Boolean);
  if (mistake)
    throw badInput(
      `${wait}: ${mistake}. Give a function, then options such as { seconds: 30, signal }.`,
    );
}

/** Waits until the condition holds. A timeout says what was last seen. */
export async function waitFor(
  what: string,
  condition: Condition,
  options: WaitOptions,
): Promise<void> {
  checkCall("waitFor", condition, options);
  const { seconds, signal, everyMs = pollMs } = options;
  const deadline = now() + seconds * 1000;
  let goesOn: (() => boolean) | undefined;
  for (;;) {
    signal?.throwIfAborted();
    const seen = await condition();
    if (seen === true) return;
    if (now() >= deadline) {
      const timeout = new TimeoutError(
        `Timed out after ${seconds} s waiting for ${what}. Last seen: ${seen}`,
      );
      goesOn ??= timekeepers.getStore()?.overtime(timeout, seconds);
      if (!goesOn?.()) throw timeout;
    }
    await pause(everyMs);
  }
}

/** Gives something that need not happen this long to do so, and tells whether it did. */
export async function allow(
  happened: () => boolean | Promise<boolean>,
  options: WaitOptions,
): Promise<boolean> {
  checkCall("allow", happened, options);
  const { seconds, signal, everyMs = pollMs } = options;
  const end = now() + seconds * 1000;
  for (;;) {
    signal?.throwIfAborted();
    if (await happened()) return true;
    if (now() >= end) return false;
    await pause(everyMs);
  }
}

/** Checks that the condition stays true for the whole period. */
export async function holdFor(
  what: string,
  condition: Condition,
  options: WaitOptions,
): Promise<void> {
  checkCall("holdFor", condition, options);
  let seen: true | string = true;
  if (await allow(async () => (seen = await condition()) !== true, options))
    throw new CheckFailed(`Expected ${what} for ${options.seconds} s, but saw: ${seen}`);
}

/** Seconds from one `Date.now()` to another, to a tenth. */
export function secondsSince(start: number, end: number = Date.now()): number {
  return Math.round((end - start) / 100) / 10;
}
