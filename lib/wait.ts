import { setTimeout as pause } from "node:timers/promises";
import { CheckFailed } from "./errors.ts";

/** `true` when the condition holds; otherwise what was seen instead. Throwing ends the wait. */
export type Condition = () => true | string | Promise<true | string>;

export interface WaitOptions {
  seconds: number;
  signal?: AbortSignal;
  /** How often to look. */
  everyMs?: number;
}

export class TimeoutError extends CheckFailed {}

const pollMs = 100;

/** Waits until the condition holds. A timeout says what was last seen. */
export async function waitFor(
  what: string,
  condition: Condition,
  { seconds, signal, everyMs = pollMs }: WaitOptions,
): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    signal?.throwIfAborted();
    const seen = await condition();
    if (seen === true) return;
    if (performance.now() >= deadline) {
      throw new TimeoutError(
        `Timed out after ${seconds} s waiting for ${what}. Last seen: ${seen}`,
      );
    }
    await pause(everyMs);
  }
}

/** Gives something that need not happen this long to do so, and tells whether it did. */
export function allow(
  happened: () => boolean | Promise<boolean>,
  options: WaitOptions,
): Promise<boolean> {
  return waitFor("it", async () => (await happened()) || "not yet", options).then(
    () => true,
    (error: unknown) => {
      if (error instanceof TimeoutError) return false;
      throw error;
    },
  );
}

/** Checks that the condition stays true for the whole period. */
export async function holdFor(
  what: string,
  condition: Condition,
  { seconds, signal }: WaitOptions,
): Promise<void> {
  const end = performance.now() + seconds * 1000;
  while (performance.now() < end) {
    signal?.throwIfAborted();
    const seen = await condition();
    if (seen !== true) throw new CheckFailed(`Expected ${what} for ${seconds} s, but saw: ${seen}`);
    await pause(pollMs);
  }
}

/** Seconds from one `Date.now()` to another, to a tenth. */
export function secondsSince(start: number, end: number = Date.now()): number {
  return Math.round((end - start) / 100) / 10;
}
