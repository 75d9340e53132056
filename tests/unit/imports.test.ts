import { ESLint } from "eslint";
import { expect, test } from "vitest";
import { projectRoot } from "../../lib/paths.ts";

const eslint = new ESLint({ cwd: projectRoot });

test.each([
  ["engine/run/a.js", 'import "../../cli/main.ts";', 1],
  ["engine/run/a.js", 'await import("../../cli/main.ts");', 1],
  ["engine/run/a.js", 'import "../judge/judge.ts";', 1],
  ["engine/run/a.js", 'import "../testing.ts";', 1],
  ["engine/observe/history/a.js", 'import "../../steps/context.ts";', 1],
  ["engine/judge/a.js", 'import "node:fs";', 1],
  ["engine/judge/a.js", 'import "../cluster/client.ts";', 1],
  ["engine/judge/a.js", 'import "../record/record.ts";', 0],
  ["components/a.js", 'export * from "../engine/testing.ts";', 1],
  ["lib/a.js", 'import "../engine/results.ts";', 1],
  ["cli/a.js", 'import "../components/index.ts";', 1],
  ["tests/e2e/a.js", 'import "../../lib/wait.ts";', 1],
  ["tests/e2e/a.js", 'import "../../engine/testing.ts";', 0],
  ["tests/e2e/shared/a.js", 'import "../../../engine/results.ts";', 1],
  ["cli/a.js", 'import "../engine/test-stack.ts";', 0],
])("in %s, the linter finds in %s %d error(s)", async (filePath, code, errors) => {
  const [result] = await eslint.lintText(code, { filePath });

  expect(result.errorCount).toBe(errors);
});
