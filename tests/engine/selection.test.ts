import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { expect as writeExpectations } from "../../cli/commands/expect.ts";
import { judge } from "../../cli/commands/judge.ts";
import { merge } from "../../cli/commands/merge.ts";
import { outcomesOf, reportIn } from "../live/support/home.ts";
import { refusal } from "../unit/support/errors.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

test("a report's failures become expectations, which run unless that is turned off", async () => {
  const first = await stack.run();
  expect(first.exitCode).toBe(1);
  expect(outcomesOf(first.report)).toEqual({
    "Sample fails": "failed",
    "Sample passes": "passed",
    "Sample skips itself": "skipped",
  });
  const file = stack.path("expected.yaml");
  writeExpectations(first.out, file);

  const skipping = await stack.run({ expect: file, runKnownFailures: false });
  const running = await stack.run({ expect: file });

  expect([skipping.exitCode, running.exitCode]).toEqual([0, 0]);
  expect(outcomesOf(skipping.report)["Sample fails"]).toBe("skipped");
  expect(outcomesOf(running.report)["Sample fails"]).toBe("known-failure");
});

test("a known failure that passes is fixed, and one that matches nothing is refused", async () => {
  const runListing = (name) =>
    stack.run({
      focus: "passes",
      expect: stack.write("listed.yaml", stringify({ specs: [{ name, reason: "A bug." }] })),
    });

  const { exitCode, report } = await runListing("Sample passes");

  expect([exitCode, outcomesOf(report)]).toEqual([0, { "Sample passes": "fixed" }]);
  expect(await refusal(() => runListing("Sample pases"))).toContain(
    'Did you mean "Sample passes"?',
  );
});

test("shards share the specs, and merge into one verdict", async () => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const [failing, passing] = [await stack.run({ shard: "1/2" }), await stack.run({ shard: "2/2" })];
  const [out, partial] = [stack.path("merged"), stack.path("partial")];

  expect(merge([failing.out, passing.out], { out })).toBe(1);
  expect(merge([passing.out], { out: partial })).toBe(3);

  expect([failing, passing].map(({ report }) => report.tests.length)).toEqual([2, 1]);
  expect(Object.keys(outcomesOf(reportIn(out)))).toHaveLength(3);
  const { evidence } = reportIn(out).tests.find(({ outcome }) => outcome === "failed");
  expect(existsSync(join(out, evidence, "suite.log"))).toBe(true);
  expect(reportIn(partial).error).toBe("Shard 1/2 has no report.");
});

test("repeat runs a spec with new seeds, and failFast stops at the first failure", async () => {
  const repeated = await stack.run({ focus: "passes", repeat: 3, seed: 7 });
  const cut = await stack.run({ focus: "fails", repeat: 5, failFast: true });

  expect([repeated.exitCode, cut.exitCode]).toEqual([0, 1]);
  expect(repeated.report.tests.map(({ seed }) => seed)).toEqual([7, 8, 9]);
  expect(cut.report.tests.filter(({ outcome }) => outcome === "failed")).toHaveLength(1);
});

test("core is refused on a stack with no provider", async () => {
  const message = await refusal(() => stack.run({}, { stack: { subject: undefined } }));

  expect(message).toContain("no provider for core to test");
});

test("a saved run is judged again with other expectations, and keeps its evidence", async () => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const { out } = await stack.run();
  const [file, again] = [stack.path("expected.yaml"), stack.path("again")];
  writeExpectations(out, file);

  expect([judge([out], {}), judge([out], { expect: file, out: again })]).toEqual([1, 0]);

  expect([judge([again], {}), judge([again], { expect: "" }), judge([again, out], {})]).toEqual([
    0, 1, 1,
  ]);
  expect(existsSync(join(again, reportIn(again).tests[0].evidence, "suite.log"))).toBe(true);
  expect(await refusal(() => judge([out], { out }))).toContain("holds a report to be read");
});

test.each([true, false])(
  "a known failure excuses no namesake, whether it runs (%s) or not",
  async (runKnownFailures) => {
    const file = stack.write(
      "a.yaml",
      "scenarios: [{ name: a.ts, tests: [constructor], reason: A bug. }]",
    );
    const tests = ["a.ts", "b.ts"].map((scenario) => ({
      scenario,
      name: "constructor",
      body: async () => expect(1).toBe(2),
    }));

    const report = await stack.runOwn(tests, { expect: file, runKnownFailures });

    expect(report.tests.map(({ outcome }) => outcome)).toEqual([
      runKnownFailures ? "known-failure" : "skipped",
      "failed",
    ]);
    expect(report.exitCode).toBe(1);
  },
);
