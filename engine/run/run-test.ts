import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { messageOf } from "../../lib/errors.ts";
import { withTimekeeper } from "../../lib/wait.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { Faults } from "../faults/faults.ts";
import { ProviderControl } from "../faults/provider-control.ts";
import { FatalError } from "../observe/controllers.ts";
import type { TestError, TestRecord } from "../record/record.ts";
import { historyLines } from "../record/writes.ts";
import type { TestContext } from "../steps/context.ts";
import { emptyAtOnce, leaveEmpty } from "./cleanup.ts";
import { type Round, type Surroundings, TestWatch } from "./test-watch.ts";

export interface TestOutput {
  record: TestRecord;
  /** No other test could pass on this stack after its first error. */
  isFatal: boolean;
  /** Why no other test can use the stack. */
  flaw?: string;
}

class Skipped extends Error {}
class Unsupported extends Skipped {}

const lookEveryMs = 250;

function skip(reason: string): never {
  throw new Skipped(reason);
}

function unsupported(reason: string): never {
  throw new Unsupported(reason);
}

/** Runs one test while the invariants watch, cleans up after it, and records what happened. */
export async function runTest(
  test: Round,
  connection: StackConnection,
  surroundings: Surroundings & Pick<TestContext, "selection" | "signal" | "shareHost">,
): Promise<TestOutput> {
  const { selection, signal: stopped, shareHost } = surroundings;
  const end = new AbortController();
  const signal = AbortSignal.any([stopped, end.signal]);
  setMaxListeners(0, end.signal, signal);
  const abort = (error: unknown): void => end.abort(error);
  const watch = new TestWatch(test, connection, end.signal, surroundings);
  const { evidence, invariants, controllers, activity, recorder } = watch;
  const faults = new Faults({ ...connection, signal, skip, abort }, controllers, recorder);
  const look = (): void => {
    try {
      watch.look();
    } catch (error) {
      abort(error);
    }
  };
  const watching = setInterval(look, lookEveryMs);

  const observations: TestContext["observations"] = {};
  const context = {
    ...connection,
    ...{ invariants, activity, evidence, faults, observations, writes: () => recorder.writes() },
    ...{ selection, round: test.round ?? 1, signal, skip, unsupported, shareHost },
  };
  const errors: TestError[] = [];
  let skipped: Skipped | undefined;
  let flaw: string | undefined;
  let isFatal = false;
  try {
    await withTimekeeper(watch, () => test.body(context));
  } catch (error) {
    if (error instanceof Skipped) skipped = error;
    else {
      evidence.captureFailure();
      errors.push(watch.noted(error, evidence.failedAt));
    }
    isFatal = error instanceof FatalError;
  }
  const wasStopped = stopped.aborted && errors.length > 0;
  if (test.resetsOnFailure && errors.length > 0 && !signal.aborted) {
    // A loss that is still being confirmed may be why it failed.
    const confirmed = await invariants.violations();
    surroundings.onFailure?.(watch.record(errors, confirmed));
  }
  // The next run cleans up after one that was cut short.
  const isCutShort = signal.aborted || isFatal;
  const resets = !isCutShort && test.resetsOnFailure && errors.length > 0;
  const cleanUp = async (): Promise<void> => {
    if (resets) invariants.stop();
    if (resets) faults.provider.restartAfterTest();
    await faults.undoAll();
    if (resets) await emptyAtOnce(connection, signal);
    else if (!isCutShort) await leaveEmpty(connection, invariants, signal);
  };
  await withTimekeeper(watch, cleanUp).catch((error: unknown) => {
    flaw = messageOf(error);
    if (signal.aborted) return;
    const noted = watch.noted(error);
    errors.push({ ...noted, message: `The clean-up failed. ${noted.message}` });
    evidence.captureOnce();
  });
  clearInterval(watching);
  look();
  // Whatever else failed, it followed from the crash.
  if (end.signal.aborted)
    errors.splice(0, Infinity, watch.noted(end.signal.reason, evidence.failedAt));
  isFatal = !wasStopped && (isFatal || end.signal.aborted);
  end.abort();

  const violations = await invariants.violations();
  const save = async (): Promise<Partial<TestRecord>> => {
    if (!evidence.isWanted) return {};
    writeFileSync(evidence.file("history.txt"), `${historyLines(recorder.writes()).join("\n")}\n`);
    return evidence.save();
  };
  const saved = await save().catch((error: unknown) => void errors.unshift(watch.noted(error)));
  // A provider can keep damaged state, and panic over it in a later test or run.
  if (!isFatal && !stopped.aborted && (resets || controllers.providerHasPanicked()))
    await new ProviderControl(connection.stack)
      .restart()
      .catch((error: unknown) => (flaw ??= messageOf(error)));
  const record: TestRecord = {
    ...watch.record(wasStopped ? [] : errors, violations),
    ...(wasStopped && { ending: "not-run", reason: "The run was stopped." }),
    ...(skipped && { ending: "skipped", reason: skipped.message }),
    ...(skipped instanceof Unsupported && { unsupported: true }),
    ...(test.learned &&
      (errors.length === 0 || test.learned.length > 0) && {
        cases: test.learned.map(({ name }) => name),
      }),
    ...observations,
    ...saved,
  };
  return { record, isFatal, flaw: isFatal ? errors[0]?.message : flaw };
}
