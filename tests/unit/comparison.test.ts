import { expect, test } from "vitest";
import { compare, compared } from "../../engine/judge/baseline.ts";
import { remarks } from "../../engine/report/remarks.ts";
import { reportWith, subject } from "./support/reports.ts";

const result = (outcome, name, more) => ({ scenario: "core", name, outcome, seconds: 10, ...more });
const side = (commit, fields) => ({
  subject: { ...subject, commit },
  tests: [result("passed", "a")],
  violations: [],
  scales: [],
  ...fields,
});
const said = (before, after) =>
  remarks(reportWith({ ...after, comparison: compare(before, after) })).join("\n");

test("an earlier report separates regressions from new specs and known flakes", () => {
  const earlier = ["a", "e"]
    .map((name) => result("passed", name))
    .concat(result("failed", "b"), result("failed", "c"));
  const now = ["a", "b", "d"]
    .map((name) => result("failed", name))
    .concat(result("passed", "c"), result("known-failure", "e"));

  const changes = compared(now, earlier).map(({ change }) => change);

  expect(changes).toEqual(["regression", "still-failing", "new", "recovered", undefined]);
});

test("it names both commits, and the violations that went and came in the tests that both ran", () => {
  const broke = (invariant, test = "a") => ({ invariant, scenario: "core", test, message: "" });
  const before = side("aaa1111", { violations: [broke("machine-lost"), broke("machine-lost")] });
  const after = side("bbb2222", { violations: [broke("max-size"), broke("node-orphaned", "b")] });

  const text = said(before, after);

  expect(text).toContain("before is fork, commit aaa1111; now is fork, commit bbb2222");
  expect(text).toContain("machine-lost 2 before, 0 now, gone; max-size 0 before, 1 now, new.");
});

test("timings have a ratio, and its spread over the rounds", () => {
  const outIn = (...seconds) => ({
    scales: seconds.map((outSeconds) => ({ nodes: 10, outSeconds })),
  });

  expect(said(side("a", outIn(10, 20, 40)), side("b", outIn(8, 10, 30)))).toContain(
    "Scale-out: 20 s before, 10 s now, 0.5 times (0.50 to 0.80 over 3 rounds).",
  );
  expect(said(side("a", outIn(10)), side("b", outIn(20)))).toContain(
    "2 times (no spread is known)",
  );
});

test("scale tests of different sizes are not compared", () => {
  const at = (nodes) => ({ scales: [{ nodes, outSeconds: 10 }] });

  expect(said(side("a", at(10)), side("b", at(100)))).not.toContain("Scale-out");
});
