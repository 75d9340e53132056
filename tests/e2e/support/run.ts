import { existsSync } from "node:fs";
import { inject } from "vitest";
import { defaultStack, StackFolder } from "../../../lib/paths.ts";
import { evidenceFolder, type TestFindings, type TestPlan } from "../../../lib/results.ts";
import { readDescription, type StackDescription } from "../../../lib/stack/description.ts";

declare module "vitest" {
  interface ProvidedContext {
    description?: StackDescription;
    scenarios?: string[];
    plan?: TestPlan;
    /** The runner creates this file to stop the tests. */
    stopFile?: string;
  }
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- only an interface merges
  interface TaskMeta extends TestFindings {}
}

const provided = inject("description");

/** True when plain vitest runs the tests, as an editor does, and no report will be written. */
export const isStandalone = !provided;

/** The stack that the run began on. A test may be given a copy of it. */
export const stack: StackDescription =
  provided ?? readDescription(StackFolder.of(process.env.RIG_STACK || defaultStack));

/** Ends the tests that run, and keeps the others from starting. */
export const stopping = new AbortController();

const stopFile = inject("stopFile");
if (stopFile) {
  setInterval(() => existsSync(stopFile) && stopping.abort(), 200).unref();
  // A terminal's Ctrl-C comes here too.
  process.on("SIGINT", () => stopping.abort());
}

export const plan: TestPlan = inject("plan") ?? {
  skips: {},
  parallel: 1,
  seed: stack.settings.seed ?? 1,
  reportRoot: stack.folder,
  evidence: evidenceFolder,
};
