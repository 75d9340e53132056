import { badInput } from "../../lib/errors.ts";
import { isOnHold } from "../../lib/wait.ts";
import { noteObjects } from "./adoption.ts";
import type { TestDefinition } from "./scenarios.ts";
import { runUserCode } from "./user-code.ts";
import { classifyThrown } from "./user-errors.ts";

const defaultTimeoutSeconds = 900;

/** A test of the user's. It has a deadline, and the clean-up removes what it made, marked or not. */
export function guarded(definition: TestDefinition, file?: string): TestDefinition {
  const { name, timeoutSeconds: seconds = defaultTimeoutSeconds } = definition;
  const body: TestDefinition["body"] = async (context) => {
    const noteEnd = await noteObjects(context);
    const ended = new AbortController();
    const signal = AbortSignal.any([context.signal, ended.signal]);
    const late = badInput(`The test did not end within ${seconds} s. Raise its timeoutSeconds.`);
    const deadline = afterRunningFor(seconds, () => ended.abort(late));
    // The user's code may not heed the signal.
    const stopped = new Promise((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason as Error)),
    );
    const skips = new Set<unknown>();
    const noting =
      (skip: (reason: string) => never) =>
      (reason: string): never => {
        try {
          return skip(reason);
        } catch (thrown) {
          skips.add(thrown);
          throw thrown;
        }
      };
    const run = async (): Promise<void> => {
      signal.throwIfAborted();
      const [skip, unsupported] = [noting(context.skip), noting(context.unsupported)];
      await definition.body({ ...context, signal, skip, unsupported });
    };
    try {
      await runUserCode({ file, test: name, seconds }, () => Promise.race([stopped, run()]));
    } catch (error) {
      const isRigs = skips.has(error) || (signal.aborted && error === signal.reason);
      throw file && !isRigs ? classifyThrown(error, file) : error;
    } finally {
      clearInterval(deadline);
      await noteEnd();
    }
  };
  return { ...definition, body };
}

/** A pause of the host counts as one second, however long it was. Time that the rig adds to a wait counts as none. */
function afterRunningFor(seconds: number, callback: () => void): NodeJS.Timeout {
  let [last, left] = [process.uptime(), seconds];
  return setInterval(() => {
    const now = process.uptime();
    if (!isOnHold()) left -= Math.min(now - last, 1);
    last = now;
    if (left <= 0) callback();
  }, 100);
}
