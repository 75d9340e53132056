import { setMaxListeners } from "node:events";
import type { TestContext } from "vitest";
import { messageOf } from "../../../lib/errors.ts";
import type { Observations, TestFindings } from "../../../lib/results.ts";
import { secondsSince } from "../../../lib/wait.ts";
import { Activity } from "./activity.ts";
import { leaveEmpty } from "./cleanup.ts";
import { Controllers, Fatal } from "./controllers.ts";
import { Evidence } from "./evidence.ts";
import { Invariants } from "./invariants.ts";
import type { Site } from "./site.ts";

/** All that a test has to work with. */
export interface Scene extends Site {
  invariants: Invariants;
  activity: Activity;
  evidence: Evidence;
  findings: TestFindings;
  observations: Observations;
  /** Fires when the run is interrupted, or when something happens that the test cannot survive. */
  signal: AbortSignal;
  skip: TestContext["skip"];
  /** In a test that `sharesHost`: says that the rest only waits, so the specs after it may start. */
  shareHost: () => void;
}

export type Context = Pick<TestContext, "task" | "annotate" | "skip" | "signal"> &
  Pick<Scene, "shareHost">;

export type Body = (scene: Scene) => Promise<void>;

/** Vitest skips a test by throwing. */
export function isSkip(thrown: unknown): boolean {
  return (thrown as { code?: string }).code === "VITEST_PENDING";
}

const lookEveryMs = 250;

/** Runs a test under watch and clears up after it. A `flaw` is why no other test can use the stack. */
export async function play(
  site: Site,
  { signal: interrupted, skip, shareHost, task }: Context,
  findings: TestFindings,
  body: Body,
): Promise<{ errors: unknown[]; flaw?: string }> {
  const start = Date.now();
  const end = new AbortController();
  const signal = AbortSignal.any([interrupted, end.signal]);
  setMaxListeners(0, end.signal, signal);
  const evidence = new Evidence(site, task.name, findings.round);
  const invariants = new Invariants(site.world, end.signal, () => evidence.captureOnce());
  const controllers = new Controllers(site.stack, invariants);
  const activity = new Activity(site, end.signal);
  const look = (): void => {
    activity.sample();
    const fatal = controllers.look();
    if (fatal) end.abort(fatal);
  };
  const watching = setInterval(look, lookEveryMs);

  const observations: Observations = { seconds: 0, stack: site.stack.stack };
  const errors: unknown[] = [];
  let flaw: string | undefined;
  const scene = {
    ...site,
    invariants,
    activity,
    evidence,
    findings,
    observations,
    signal,
    skip,
    shareHost,
  };
  await body(scene).catch((error: unknown) => {
    errors.push(error);
    if (!isSkip(error)) evidence.captureFailure();
  });
  // The next run clears up after one that was cut short.
  if (!signal.aborted && !(errors[0] instanceof Fatal)) {
    await leaveEmpty(site, invariants, signal).catch((error: unknown) => {
      flaw = messageOf(error);
      if (!signal.aborted) evidence.captureOnce();
    });
  }
  clearInterval(watching);
  look();
  // Whatever else failed, it followed from the crash.
  if (end.signal.aborted) errors.unshift(end.signal.reason);
  if (errors[0] instanceof Fatal) flaw = errors[0].message;
  end.abort();

  findings.violations = (await invariants.violations()).map((each) => ({
    ...each,
    test: task.name,
  }));
  findings.observations = {
    ...observations,
    seconds: secondsSince(start),
    samples: activity.samples,
    ...(await evidence.save()),
  };
  return { errors, flaw };
}
