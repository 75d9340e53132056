import { generateCase } from "../soak/generate.ts";
import type { Effects } from "../steps/list/effects.ts";
import { playSteps } from "../steps/list/play.ts";
import type { StepList } from "../steps/list/schema.ts";
import type { TestDefinition } from "./scenarios.ts";
import type { Job } from "./schedule.ts";

export const stepsJob: Job = { seconds: 40 };

/** A list of steps as a test. It fills `effects` as it runs. */
export function stepsTest(name: string, list: StepList, effects?: Effects): TestDefinition {
  const body: TestDefinition["body"] = (context) => playSteps(context, list, effects);
  return { name, body, job: stepsJob, resetsOnFailure: true };
}

/** Stands for the soak's search. Run as a plain test, it is one case. */
export function searchTest(name: string): TestDefinition {
  const body: TestDefinition["body"] = (context) =>
    playSteps(context, generateCase(context.selection.seed, context.round));
  return { name, body, resetsOnFailure: true, isSearch: true };
}
