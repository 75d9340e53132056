// Runs a scenario's tests under plain vitest, as an editor does, on the stack in $RIG_STACK.
import { test as vitestTest } from "vitest";
import { defaultStack, StackFolder } from "../../lib/paths.ts";
import { readDescription, type StackDescription } from "../../lib/stack/description.ts";
import { lockForTests } from "../../lib/stack/test-lock.ts";
import { silent } from "./progress.ts";
import { runTests } from "./runner.ts";
import type { Declaration, TestDefinition } from "./scenarios.ts";
import { select, type Selection } from "./selection.ts";

/** No report is written, so nothing is excused, compared or sharded. */
async function current(tests: string[]): Promise<[StackDescription, Selection]> {
  const stack = readDescription(StackFolder.of(process.env.RIG_STACK || defaultStack));
  const unused = { expect: undefined, baseline: undefined, against: undefined, shard: undefined };
  const focus = tests.includes("core") ? stack.settings.focus : undefined;
  const settings = { ...stack.settings, ...unused, tests, focus, parallel: 1 };
  return [{ ...stack, settings }, await select(settings, stack.subject, silent)];
}

export function registerTest(definition: TestDefinition, scenario = "scenario"): void {
  vitestTest(definition.name, async ({ signal, skip }) => {
    const [stack, selection] = await current([scenario]);
    const unlock = lockForTests(new StackFolder(stack.folder));
    const run = { stack, selection, signal, progress: silent };
    const { tests, violations, error } = await runTests([{ ...definition, scenario }], run).finally(
      unlock,
    );
    const problems = [
      ...tests.flatMap(({ outcome, reason }) => (outcome === "failed" ? `${reason}` : [])),
      ...violations.map(({ message }) => message),
      ...(error ? [error.message] : []),
    ];
    if (problems.length > 0) throw new Error([...new Set(problems)].join("\n"));
    const unpassed = tests.find(({ outcome }) => outcome !== "passed");
    if (unpassed) skip(unpassed.reason);
  });
}

export async function registerSpecs(declaration: Declaration): Promise<void> {
  const [{ settings }, selection] = await current(["core"]);
  for (const definition of declaration(selection, settings)) registerTest(definition, "core");
}
