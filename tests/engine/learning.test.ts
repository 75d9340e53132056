import { expect, test } from "vitest";
import { CheckFailed } from "../../lib/errors.ts";
import { outcomesOf } from "../live/support/home.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

/** Runs a scenario whose test `learner` returns these tests, beside one that is declared outright. */
async function run(learned, settings = {}, learner = {}) {
  const request = await stack.request({ tests: "scale", ...settings });
  const place = { scenario: "mine.ts", file: import.meta.filename, subject: "platform" };
  const body = async () => undefined;
  const ownTests = [
    {
      ...place,
      name: "learner",
      body,
      learned: learned.map((each) => ({ body, ...each })),
      ...learner,
    },
    { ...place, name: "declared", body },
  ];
  const selection = { ...request.selection, scenarios: ["mine.ts"], ownTests, warnings: [] };
  return (await stack.run({ tests: "scale", ...settings }, { selection })).report;
}

const cases = [{ name: "first case" }, { name: "second case" }];

test.each([
  [undefined, ["learner", "first case", "second case", "declared"]],
  ["second", ["learner", "second case"]],
  ["declared", ["learner", "declared"]],
  ["^learner$", ["learner"]],
])("the focus %s runs %j", async (focus, names) => {
  const report = await run(cases, { focus });

  expect(Object.keys(outcomesOf(report))).toEqual(names);
  expect(report.warnings).toEqual([]);
});

test("a focus that matches no learned test gets a warning", async () => {
  const { warnings } = await run(cases, { focus: "third case" });

  expect(warnings).toEqual([expect.stringContaining("--focus third case matches no test")]);
});

test.each([
  [undefined, ["learner", "declared"]],
  ["second case", ["learner"]],
])("a learner that fails says what is missing, and the focus %s runs %j", async (focus, names) => {
  const body = () => Promise.reject(new CheckFailed("A Machine was lost."));

  const report = await run([], { focus }, { body });

  expect(Object.keys(outcomesOf(report))).toEqual(names);
  expect(report.warnings).toEqual([expect.stringMatching(/^"learner" failed, so the tests/)]);
});

test("a learned test of the user's has its deadline", async () => {
  const hangs = { name: "hangs", timeoutSeconds: 0.5, body: () => new Promise(() => undefined) };

  const { tests } = await run([hangs]);

  expect(tests[1]).toMatchObject({ fault: "input", reason: expect.stringMatching(/within 0.5 s/) });
});

test.each([
  [1, 0],
  [3, 3],
])("a learner that a known bug spoils %d time(s) ends in exit %d", async (times, exitCode) => {
  const file = stack.write(
    "a.yaml",
    "bugs: [{ name: a, reason: b, flakyIn: [mine.ts], message: lost }]",
  );
  const learned = [];
  let attempts = 0;
  async function body() {
    if (++attempts <= times) throw new CheckFailed("A Machine was lost.");
    learned.push({ name: "case", body: async () => undefined });
  }

  const report = await stack.runOwn([{ body, learned }], { expect: file });

  expect([report.exitCode, report.tests.length]).toEqual([exitCode, 3]);
});
