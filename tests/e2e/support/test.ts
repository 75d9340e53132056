import { afterAll, test as vitestTest } from "vitest";
import { messageOf } from "../../../lib/errors.ts";
import type { TestFindings } from "../../../lib/results.ts";
import { providerComponent } from "../../../lib/stack/description.ts";
import { canBeCopied, Helpers } from "../../../lib/stack/helpers.ts";
import type { Job } from "../../../lib/suite/schedule.ts";
import { Fatal } from "./controllers.ts";
import { NotRun, Pool } from "./pool.ts";
import { isStandalone, plan, stack, stopping } from "./run.ts";
import { type Body, type Context, isSkip, play } from "./scene.ts";
import { openSite, type Site } from "./site.ts";

const stopped = "The run was stopped.";

// Shared by every test of the run.
let opening: Promise<Pool<Site>> | undefined;
let providerHasWorked = false;

/** The scenario whose file the stage is loading. */
export const declaring: { scenario?: string } = {};
/** Settles when the last test declared with `sharesHost` has no more need of a quiet host. */
let hostIsShared = Promise.resolve();

interface Options {
  /** It may run beside other jobs, each on a stack of its own. Any other test has the host to itself. */
  job?: Job;
  /** The jobs that follow it may start once it has called `shareHost`. */
  sharesHost?: boolean;
  /** About how long one that is no job takes. */
  seconds?: number;
}

/** A test that starts in an empty world, is watched throughout, and must leave the world empty. */
export function test(
  name: string,
  body: Body,
  { job, sharesHost, seconds = 30 }: Options = {},
): void {
  const { repeat } = stack.settings;
  for (let round = 1; round <= repeat; round++) {
    const willShare = Boolean(sharesHost) && round === repeat;
    const turn = job && hostIsShared;
    let shareHost = (): void => undefined;
    if (willShare) hostIsShared = new Promise((resolve) => (shareHost = resolve));
    const meta = {
      scenario: declaring.scenario,
      job: job ?? { seconds, lane: "scenario" },
    } satisfies TestFindings;

    vitestTest(name, { concurrent: Boolean(job) || willShare, meta }, async (context) => {
      const { task, annotate, skip } = context;
      const findings = task.meta;
      if (repeat > 1) findings.round = round;
      const { scenario = "" } = meta;
      const skipped = plan.skips[name] ?? plan.skips[scenario];
      const signal = AbortSignal.any([context.signal, stopping.signal]);
      const failFastOn = (...names: string[]): void => {
        const { failFastExcept } = plan;
        if (failFastExcept && !names.some((each) => failFastExcept.includes(each)))
          stopping.abort();
      };
      try {
        if (skipped) skip(skipped);
        await turn;
        await runOnAStack({ task, annotate, skip, signal, shareHost }, findings, body, meta.job);
      } catch (error) {
        findings.isSkipped = isSkip(error);
        if (findings.isSkipped) throw error;
        if (signal.aborted) skip(stopped);
        if (error instanceof NotRun) skip(error.message);
        failFastOn(name, scenario);
        if (error instanceof Fatal && error.component !== providerComponent) {
          findings.rigFault = error.message;
        }
        throw error;
      } finally {
        for (const { invariant } of findings.violations ?? []) failFastOn(invariant);
        shareHost();
      }
      // Under the stage, violations fail the run through its report, and the test keeps its own outcome.
      if (isStandalone && findings.violations?.length) {
        throw new Error(findings.violations.map(({ message }) => message).join("\n"));
      }
    });
  }
  afterAll(async () => (await opening?.catch(() => undefined))?.settle());
}

async function runOnAStack(
  context: Context,
  findings: TestFindings,
  body: Body,
  job: Job,
): Promise<void> {
  const { signal, task } = context;
  const pool = await thePool(signal);
  signal.addEventListener("abort", () => pool.halt(stopped));
  signal.throwIfAborted();
  const { site, release } = await pool.lease(job);
  await context.annotate(site.stack.stack, "started");
  const { errors, flaw } = await play(site, context, findings, body).catch((error: unknown) => ({
    errors: [error],
    flaw: messageOf(error),
  }));
  const [error] = errors;
  providerHasWorked ||=
    !error && Boolean(findings.observations?.samples?.some((row) => row[2] > 0));
  // A provider that has yet to launch a node would only fail in the same way on the next stack.
  if (error instanceof Fatal && !(providerHasWorked && error.component === providerComponent)) {
    pool.halt(`"${task.name}" ended the run.`);
  }
  release(flaw && `"${task.name}" left its stack unusable: ${flaw}`);
  if (errors.length > 0) throw error;
}

/** The first test to ask fails if the stack cannot be used, and the others are not run. */
function thePool(signal: AbortSignal): Promise<Pool<Site>> {
  return (
    opening?.catch(() => Promise.reject(new NotRun("The stack cannot be used."))) ??
    (opening = openPool(signal))
  );
}

async function openPool(signal: AbortSignal): Promise<Pool<Site>> {
  const first = await openSite(stack, signal);
  const helpers = new Helpers(stack);
  let workers = 0;
  const start = async (signal: AbortSignal): Promise<Site> =>
    openSite(await helpers.start(`worker-${++workers}`, stack.settings, signal), signal);
  return new Pool(first, plan.parallel, {
    start: !isStandalone && canBeCopied(stack) ? start : undefined,
    async stop(site) {
      site.close();
      if (site !== first) await helpers.stop(site.folder);
    },
  });
}
