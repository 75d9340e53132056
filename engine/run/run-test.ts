import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { CheckFailed, culpritOf, isHostTrouble, messageOf } from "../../lib/errors.ts";
import { loadPerCore } from "../../lib/host/usage.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import { secondsSince, TimeoutError } from "../../lib/wait.ts";
import { Faults } from "../faults/faults.ts";
import { ProviderProcess } from "../faults/provider-process.ts";
import { runErrorOf } from "../judge/verdict.ts";
import { Activity } from "../observe/activity.ts";
import { emptyAtOnce, leaveEmpty } from "./cleanup.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { Controllers, FatalError } from "../observe/controllers.ts";
import { Evidence } from "../observe/evidence.ts";
import type { History } from "../observe/history/history.ts";
import { Recorder } from "../observe/history/recorder.ts";
import { InvariantBroken, Invariants } from "../observe/invariants.ts";
import { historyLines } from "../report/history.ts";
import {
  failureOf,
  type Observations,
  type RunError,
  type ScaleResult,
  type TestResult,
  type Violation,
  type Write,
} from "../record/results.ts";
import type { Test } from "./scenarios.ts";
import type { TestContext } from "../steps/context.ts";

interface Surroundings extends Pick<TestContext, "selection" | "signal" | "shareHost"> {
  evidence: { root: string; path: string };
  onViolation: (violation: Violation) => void;
}

export interface TestOutput {
  ending: Omit<TestResult, "scenario" | "name">;
  violations: Violation[];
  scale?: ScaleResult;
  /** What ended the test, if no other could pass after it. */
  fatal?: RunError;
  /** Why no other test can use the stack. */
  flaw?: string;
}

class Skipped extends Error {}
class Unsupported extends Skipped {}

const lookEveryMs = 250;
/** A watch can deliver a write before the audit log has it. */
const auditLagMs = 250;

function skip(reason: string): never {
  throw new Skipped(reason);
}

function unsupported(reason: string): never {
  throw new Unsupported(reason);
}

/** Runs one test while the invariants watch, and cleans up after it. */
export async function runTest(
  test: Test & { round?: number },
  connection: StackConnection,
  { selection, signal: stopped, shareHost, onViolation, ...surroundings }: Surroundings,
): Promise<TestOutput> {
  const start = Date.now();
  const end = new AbortController();
  const signal = AbortSignal.any([stopped, end.signal]);
  setMaxListeners(0, end.signal, signal);
  const place = { test: test.name, scenario: test.scenario, round: test.round };
  const evidence = new Evidence(connection, surroundings.evidence, test);
  const invariants = new Invariants(connection.world, end.signal, (violation) => {
    evidence.captureOnce();
    onViolation({ ...violation, ...place });
  });
  const controllers = new Controllers(connection.stack, invariants);
  const recorder = new Recorder(connection, end.signal);
  const faults = new Faults({ ...connection, signal, skip }, controllers);
  const activity = new Activity(connection, end.signal);
  const look = (): void => {
    try {
      activity.sample();
      invariants.timeViolations();
      controllers.look();
    } catch (error) {
      end.abort(error);
    }
  };
  const watching = setInterval(look, lookEveryMs);

  const observations: TestContext["observations"] = {};
  const { round = 1 } = test;
  const watchers = { invariants, activity, evidence, faults, observations };
  const errors: unknown[] = [];
  let skipped: Skipped | undefined;
  let flaw: string | undefined;
  try {
    await test.body({
      ...connection,
      ...watchers,
      selection,
      round,
      signal,
      skip,
      unsupported,
      shareHost,
    });
  } catch (error) {
    if (error instanceof Skipped) skipped = error;
    else errors.push(error);
    if (!skipped) evidence.captureFailure();
  }
  const wasStopped = stopped.aborted && errors.length > 0;
  // The next run cleans up after one that was cut short.
  const isCutShort = signal.aborted || errors[0] instanceof FatalError;
  const resets = !isCutShort && test.resetsOnFailure && errors.length > 0;
  const cleanUp = async (): Promise<void> => {
    if (resets) invariants.stop();
    if (resets) faults.provider.restartAfterTest();
    await faults.undoAll();
    if (resets) await emptyAtOnce(connection, signal);
    else if (!isCutShort) await leaveEmpty(connection, invariants, signal);
  };
  await cleanUp().catch((error: unknown) => {
    flaw = messageOf(error);
    if (signal.aborted) return;
    errors.push(Object.assign(error as Error, { message: `The clean-up failed. ${flaw}` }));
    evidence.captureOnce();
  });
  clearInterval(watching);
  look();
  // Whatever else failed, it followed from the crash.
  if (end.signal.aborted) errors.splice(0, Infinity, end.signal.reason);
  const isFatal = end.signal.aborted || errors[0] instanceof FatalError;
  end.abort();

  const sightings = await invariants.sightings();
  let history: History | undefined;
  const save = async (): Promise<Partial<Observations>> => {
    if (!evidence.isWanted) return {};
    history = await recorder.history(faults.history);
    writeFileSync(evidence.file("history.txt"), `${historyLines(history.writes).join("\n")}\n`);
    return evidence.save();
  };
  const saved = await save().catch((error: unknown) => void errors.unshift(error));
  // A provider can keep damaged state, and panic over it in a later test or run.
  if (!isFatal && !stopped.aborted && (resets || controllers.providerHasPanicked()))
    await new ProviderProcess(connection.stack)
      .restartIfInReach()
      .catch((error: unknown) => (flaw ??= messageOf(error)));
  const writesUntil = (time: number, objects?: string[]): Write[] | undefined =>
    history?.before(new Date(time + auditLagMs).toISOString(), objects);
  const isOfProvider = test.subject !== "platform" && !evidence.showsBrokenKubelet();
  const failure = errors.length > 0 && !wasStopped ? classify(errors, isOfProvider) : undefined;
  const fault = failure?.fault ?? (isOfProvider ? "provider" : "rig");
  const hasOwnHistory = failure && !(errors[0] instanceof InvariantBroken);
  const hasTimedOut =
    errors.some((error) => error instanceof TimeoutError) ||
    sightings.some(({ violation }) => violation.invariant === "slow-to-settle");
  const { scale, ...own } = observations;
  return {
    ending: {
      ...(wasStopped
        ? { outcome: "not-run", reason: "The run was stopped." }
        : failure
          ? failureOf(failure)
          : { outcome: skipped ? "skipped" : "passed", reason: skipped?.message }),
      ...(skipped instanceof Unsupported && { unsupported: true }),
      seconds: secondsSince(start),
      startedAt: new Date(start).toISOString(),
      history: hasOwnHistory ? writesUntil(evidence.failedAt ?? Date.now()) : undefined,
      stack: connection.stack.stack,
      samples: activity.samples,
      ...(hasTimedOut && { loadPerCore: loadPerCore() }),
      ...own,
      ...saved,
    },
    violations: sightings.map(({ violation, objects }) => ({
      ...violation,
      history: writesUntil(Date.parse(violation.at), objects),
      ...place,
      fault: violation.component ? faultOfCrash(violation) : fault,
    })),
    scale,
    fatal: isFatal ? failure : undefined,
    flaw: isFatal ? failure?.message : flaw,
  };
}

/** The first error decides. Only a check that failed is evidence against the provider. */
function classify(errors: unknown[], isOfProvider: boolean): RunError {
  const [first] = errors;
  const isCheck = (error: unknown): boolean =>
    error instanceof CheckFailed || (error instanceof Error && error.name === "AssertionError");
  const message = errors
    .map((error) => (isCheck(error) ? messageOf(error) : runErrorOf(error).message))
    .join("\n");
  const fault = culpritOf(first);
  return { message, fault: isCheck(first) && isOfProvider && fault === "rig" ? "provider" : fault };
}

function faultOfCrash({ component, message }: Violation): Violation["fault"] {
  return isHostTrouble(message) ? "host" : component === providerComponent ? "provider" : "rig";
}
