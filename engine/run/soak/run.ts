import { rmSync } from "node:fs";
import { join } from "node:path";
import { hasBuiltInKubemark } from "../../../lib/settings/index.ts";
import { runsProvider, type StackDescription } from "../../../lib/stack/description.ts";
import type { TestRecord } from "../../record/record.ts";
import type { Sighting } from "../../record/soak.ts";
import { providerSteps, type StepKind } from "../../steps/list/schema.ts";
import type { RunWithWorkers } from "../compared-provider.ts";
import { silent } from "../progress.ts";
import { Runner, type TestRun } from "../runner.ts";
import { stepsJob } from "../steps-test.ts";

export interface SoakRun extends RunWithWorkers {
  sightingsIn: (test: TestRecord) => Sighting[];
  /** Saves a file beside the report, under this name or a free one like it, which it returns. */
  saveFile: (name: string, text: string) => string;
}

/** The steps that this stack cannot take. */
export function leftOutOn(stack: StackDescription): StepKind[] {
  return [
    ...(runsProvider(stack) ? [] : providerSteps),
    ...(hasBuiltInKubemark(stack.settings) ? [] : (["failLaunches"] as const)),
  ];
}

/** A runner for any number of cases. It tells of none, as most are not kept. */
export function runnerFor(run: SoakRun, changes: Partial<TestRun>): Runner {
  const notice = (text: string): void => {
    if (text.startsWith("Warning")) run.progress.notice(text);
  };
  const quiet = { progress: { ...silent, notice }, onViolation: undefined, onFailure: undefined };
  const jobs = Array.from({ length: 100 }, () => stepsJob);
  return new Runner({ ...run, ...quiet, ...changes }, jobs, true);
}

export function dropEvidence({ stack }: SoakRun, { evidence }: TestRecord): void {
  if (evidence) rmSync(join(stack.folder, evidence), { recursive: true, force: true });
}

/** Says how far the work is, twice a minute, until it ends. */
export async function withStatus(
  { progress }: SoakRun,
  status: (timeLeft: string) => string,
  deadline: number,
  work: Promise<unknown>,
): Promise<void> {
  const tell = (): void => {
    const minutes = (deadline - Date.now()) / 60_000;
    progress.notice(status(minutes > 0 ? `${minutes.toFixed(1)} min left` : "ending"));
  };
  const ticking = setInterval(tell, 30_000);
  await work.finally(() => clearInterval(ticking));
}
