// Runs a scenario's tests under plain vitest, as an editor does, on the stack in $RIG_STACK.
import { test as vitestTest } from "vitest";
import { badInput, culpritOf, messageOf } from "../../lib/errors.ts";
import { defaultStack, StackFolder } from "../../lib/paths.ts";
import { readDescription, type StackDescription } from "../../lib/stack/description.ts";
import { lockForTests } from "../../lib/stack/test-lock.ts";
import { waitFor } from "../../lib/wait.ts";
import { silent } from "./progress.ts";
import { runTests } from "./runner.ts";
import type { Declaration, TestDefinition } from "./scenarios.ts";
import { select, type Selection } from "./selection.ts";
import { guarded } from "./user-test.ts";
import { isUnderVitest } from "./vitest-stand-in.ts";

/** No report is written, so nothing is excused, compared or sharded. */
async function current(tests: string[]): Promise<[StackDescription, Selection]> {
  const stack = readDescription(StackFolder.of(process.env.RIG_STACK || defaultStack));
  const unused = { expect: undefined, baseline: undefined, against: undefined, shard: undefined };
  const focus = tests.includes("core") ? stack.settings.focus : undefined;
  const settings = { ...stack.settings, ...unused, tests, focus, parallel: 1 };
  return [{ ...stack, settings }, await select(settings, stack.subject, silent)];
}

/** Vitest runs files side by side, and a stack takes one test at a time. */
async function takeTurn(folder: StackFolder, signal: AbortSignal): Promise<() => void> {
  let unlock = (): void => undefined;
  const isTaken = (): true | string => {
    try {
      unlock = lockForTests(folder);
      return true;
    } catch (error) {
      if (culpritOf(error) !== "input") throw error;
      return messageOf(error);
    }
  };
  await waitFor(`a turn on stack ${folder.name}`, isTaken, { seconds: 3600, signal, everyMs: 500 });
  return unlock;
}

export function registerTest(definition: TestDefinition, scenario = "scenario"): void {
  if (!isUnderVitest())
    throw badInput(
      `The test "${definition.name}" is declared after its file has loaded. Declare it at the top level, or use \`testsLearnedBy\`.`,
    );
  // Each wait has a deadline of its own.
  vitestTest(definition.name, { timeout: 0 }, async ({ signal, skip }) => {
    const [stack, selection] = await current([scenario]);
    const unlock = await takeTurn(new StackFolder(stack.folder), signal);
    const test = { ...(scenario === "core" ? definition : guarded(definition)), scenario };
    const run = { stack, selection, signal, progress: silent };
    const { tests, errors } = await runTests([test], run).finally(unlock);
    const problems = [...tests.flatMap((each) => [...each.errors, ...each.violations]), ...errors];
    if (problems.length > 0)
      throw new Error([...new Set(problems.map(({ message }) => message))].join("\n"));
    const unpassed = tests.find(({ ending }) => ending !== "ran");
    if (unpassed) skip(unpassed.reason);
  });
}

export async function registerSpecs(declaration: Declaration): Promise<void> {
  const [{ settings }, selection] = await current(["core"]);
  for (const definition of declaration(selection, settings)) registerTest(definition, "core");
}
