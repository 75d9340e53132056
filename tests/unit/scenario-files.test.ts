import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import * as testing from "../../engine/testing.ts";
import { projectRoot, rigScript } from "../../lib/paths.ts";
import { useScratch } from "./support/scratch.ts";

// Read before a test changes it, so that every run shares the cache of compiled TypeScript.
const TMPDIR = tmpdir();
const scratch = useScratch();
const header = 'import { test } from "karpenter-capi-rig/testing";\n';

/** In a folder with no package.json and no node_modules, as in a provider's checkout. */
const list = (...args) =>
  execaNode(rigScript, ["list", ...args], {
    cwd: scratch.path(),
    env: { RIG_HOME: scratch.path("home"), TMPDIR },
    all: true,
    reject: false,
  });

test("a folder's scenarios load, in TypeScript or JavaScript, with their helpers", async () => {
  scratch.write("e2e/names.ts", 'export const name: string = await Promise.resolve("typed");');
  scratch.write(
    "e2e/a.test.ts",
    `${header}import "vitest";\nimport { name } from "./names.ts";\ntest(name, async () => {}, { seconds: 7 });`,
  );
  scratch.write("e2e/deep/api.js", 'export { test } from "karpenter-capi-rig/testing";');
  scratch.write(
    "e2e/deep/b.test.js",
    `\uFEFFimport { test } from "./api.js";\r\ntest("gated (b)", () => {}, { needs: { featureGates: ["Odd"] } });\r\n`,
  );

  const { exitCode, all } = await list("e2e");

  expect(exitCode, all).toBe(0);
  expect(all).toMatch(
    /a.test.ts\n +7 s {2}typed\n\nb.test.js\n +- {2}gated \(b\)\n +Skipped: The Odd gate is off/,
  );
});

test.each([
  ["a syntax error", `${header}\ntest("a", () => {;\n)`, /mine.ts:4 does not load/],
  ["a throw", `${header}type A = 1;\n\nthrow new Error("oops");`, /mine.ts:4 does not load.*oops/],
  ["a missing module", `${header}import "./gone.ts";`, /mine.ts:2 does not load.*gone.ts/],
  [
    "a missing export",
    `\nimport { tset } from "karpenter-capi-rig/testing";\ntset();`,
    /mine.ts:2 does not load.*tset/,
  ],
  [
    "a misspelt option",
    `${header}test("a", () => {}, { second: 1 });`,
    /mine.ts:2 .*Did you mean seconds/,
  ],
  [
    "vitest's own test",
    `import { test } from "vitest";\ntest("a", () => {});`,
    /mine.ts:2 .*karpenter-capi-rig\/testing/s,
  ],
  ["no test", header, /mine.ts:1 holds no test/],
  ["one name twice", `${header}test("a", () => {});\ntest("a", () => {});`, /two tests named "a"/],
])("a file with %s is bad input", async (_, source, message) => {
  scratch.write("mine.ts", source);

  expect(await list("mine.ts")).toMatchObject({ exitCode: 2, all: expect.stringMatching(message) });
});

test("what needs vitest's own runner is refused by name", async () => {
  const names = [
    "describe",
    "it.skip",
    "beforeEach",
    "vi.fn",
    "expect.soft",
    "expect.poll",
    "expect.assertions",
  ];
  const attempts = [...names, "expect(1).not.toMatchSnapshot"].map(
    (name) => `try { ${name}(); } catch ({ fault, message }) { console.log(fault, message); }`,
  );
  const imports = 'import { beforeEach, describe, expect, it, vi } from "vitest";';
  scratch.write("mine.ts", [imports, ...attempts].join("\n"));

  const { all } = await list("mine.ts");

  const refused = [...all.matchAll(/^input Vitest's `(.*)` does not work/gm)];
  expect(refused.map(([, name]) => name)).toEqual([...names, "toMatchSnapshot"]);
});

test("the manual names all that a scenario can import", () => {
  const page = readFileSync(join(projectRoot, "docs", "writing-scenarios.md"), "utf8");

  expect(Object.keys(testing).filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});
