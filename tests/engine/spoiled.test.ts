import { expect, test } from "vitest";
import { causedBy } from "../../engine/record/causes.ts";
import { remarks } from "../../engine/report/remarks.ts";
import { CheckFailed } from "../../lib/errors.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

test.each([
  ["runs again until it gets through", 1, "claimed-twice", "other", ["known-failure", "passed"]],
  ["runs three times at most", 9, "claimed-twice", "other", Array(3).fill("known-failure")],
  ["runs once if it is meant to show that bug", 9, "claimed-twice", "it", ["known-failure"]],
  ["runs once if its failure is new", 1, "never-released", "other", ["failed"]],
])("a test that fails beside a known race %s", async (_, failures, cause, shownBy, outcomes) => {
  const bug = {
    name: "race",
    reason: "Known.",
    shownBy: [`mine.ts: ${shownBy}`],
    causes: ["claimed-twice"],
  };
  const file = stack.write("expected.yaml", JSON.stringify({ formatVersion: 3, bugs: [bug] }));
  const body = async ({ round }) => {
    if (round <= failures) throw causedBy(cause, new CheckFailed("It is wrong."));
  };

  const report = await stack.runOwn([{ body, resetsOnFailure: true }], { expect: file });

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(remarks(report).some((line) => line.includes("not covered"))).toBe(outcomes.length === 3);
});
