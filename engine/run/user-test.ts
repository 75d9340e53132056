import { pathToFileURL } from "node:url";
import { badInput, CheckFailed, RigError } from "../../lib/errors.ts";
import { noteObjects } from "./adoption.ts";
import type { TestDefinition } from "./scenarios.ts";

const defaultTimeoutSeconds = 900;

/** A test of the user's. It has a deadline, and the clean-up removes what it made, marked or not. */
export function guarded(definition: TestDefinition, file?: string): TestDefinition {
  const { timeoutSeconds = defaultTimeoutSeconds } = definition;
  const body: TestDefinition["body"] = async (context) => {
    const adoptNew = await noteObjects(context);
    const ended = new AbortController();
    const signal = AbortSignal.any([context.signal, ended.signal]);
    const late = badInput(
      `The test did not end within ${timeoutSeconds} s. Raise its timeoutSeconds.`,
    );
    const deadline = setTimeout(() => ended.abort(late), timeoutSeconds * 1000);
    // The user's code may not heed the signal.
    const stopped = new Promise((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason as Error)),
    );
    try {
      await Promise.race([stopped, (async () => definition.body({ ...context, signal }))()]);
    } catch (error) {
      throw file ? judged(error, file) : error;
    } finally {
      clearTimeout(deadline);
      await adoptNew();
    }
  };
  return { ...definition, body };
}

/** A plain Error that the file throws is a failed check. Any other error of its code is a mistake in it. */
function judged(error: unknown, file: string): unknown {
  if (!(error instanceof Error)) return new CheckFailed(`The test threw ${String(error)}.`);
  const frames = (error.stack ?? "")
    .replaceAll(pathToFileURL(file).href, () => file)
    .split("\n    at ")
    .slice(1);
  const at = frames.findIndex((frame) => frame.includes(`${file}:`));
  const line = parseInt(frames[at]?.split(`${file}:`)[1] ?? "");
  if (at < 0) return error;
  const message = `${error.message}\nAt ${file}:${line}.`;
  if (error instanceof RigError || error.name === "AssertionError")
    return Object.assign(error, { message });
  if (error.constructor === Error && at === 0) return new CheckFailed(message);
  const isSlip = [TypeError, ReferenceError, SyntaxError, RangeError].some(
    (kind) => error instanceof kind,
  );
  return isSlip ? badInput(`The scenario has a mistake. ${error.name}: ${message}`) : error;
}
