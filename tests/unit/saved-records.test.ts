// The records are of real runs: on upstream's provider at 2e0fec7, and on a copy that never marks a Machine.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { judge } from "../../engine/judge/judge.ts";
import { revise } from "../../engine/judge/revision.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { readReport } from "../../engine/record/read-report.ts";
import { projectRoot } from "../../lib/paths.ts";
import { judged, ran, reportWith } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const [races, scale, neverMarking] = [
  "upstream-races",
  "upstream-scale",
  "never-marking-scale",
].map((name) =>
  readFileSync(join(import.meta.dirname, "records", `${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line)),
);
const shipped = readExpectations(
  join(projectRoot, "expectations", "karpenter-provider-cluster-api.yaml"),
);
const causesIn = ({ tests, violations }) =>
  new Set([...tests, ...violations].map(({ cause }) => cause));

test("each of upstream's races fails by a cause of its own, which the shipped file excuses", () => {
  // The last shows that it has no prices, which is a failure only with --price-annotation.
  const report = judged(races.slice(0, -1), { bugs: shipped });

  expect(report.verdict).toBe("pass");
  expect(judged(races).tests.map(({ cause }) => cause)).toEqual([
    ...["claimed-twice", "scaled-down-twice", "launch-abandoned", "scaled-up-twice"],
    ...["maximum-passed-in-burst", "launch-never-began", "scaled-non-member"],
    ...["panic-in-resource.MustParse", "taint-ignored", "cheaper-shape-unseen"],
  ]);
  expect(judged(races).verdict).toBe("fail");
});

test("the same harm in the scale test is excused for upstream's cause, and not for another", () => {
  const [known, other] = [scale, neverMarking].map((tests) => judged(tests, { bugs: shipped }));

  expect([known.verdict, causesIn(known)]).toEqual(["pass", new Set(["scaled-down-twice"])]);
  expect([other.verdict, causesIn(other)]).toEqual(["fail", new Set(["scaled-down-unmarked"])]);
});

test("once a fix has been seen, its revert is red", () => {
  const fixed = judged([ran(shipped.find(({ name }) => name === "repeated-delete").shownBy[0])]);

  const bugs = revise(shipped, [fixed]).kept.filter(Boolean);

  expect([bugs.length, judged(scale, { bugs }).verdict]).toEqual([shipped.length - 1, "fail"]);
});

test("the bugs that are derived from the races excuse them and the scale test, and no other provider", () => {
  const bugs = revise([], [judged(races)]).added;

  expect([races, scale, neverMarking].map((tests) => judged(tests, { bugs }).verdict)).toEqual([
    "pass",
    "pass",
    "fail",
  ]);
});

describe("a report with no record", () => {
  const scratch = useScratch();
  const result = (name, outcome, more) => ({
    scenario: "core",
    name,
    outcome,
    seconds: 1,
    ...more,
  });
  const history = [
    {
      at: "2025-01-01T00:00:00.000Z",
      actor: "provider",
      verb: "patch",
      object: "Node/n",
      change: "x",
    },
  ];
  const leak = { invariant: "counts-agree", message: "1 Machines", test: "a", history };
  const reread = (fields) =>
    readReport(
      scratch.write(
        "report.json",
        JSON.stringify({ ...reportWith(fields), fault: fields.fault, record: undefined }),
      ),
    );

  test.each([
    {
      verdict: "pass",
      tests: [
        result("a", "known-failure", { reason: "No.", expected: "Flaky: A bug." }),
        result("b", "fixed"),
        result("c", "skipped"),
      ],
      violations: [{ ...leak, expected: "Known failure: Another." }],
    },
    { verdict: "fail", tests: [result("a", "passed")], violations: [leak] },
    {
      verdict: "fail",
      tests: [result("a", "failed", { reason: "No.", blame: "provider", history })],
    },
    { verdict: "error", tests: [result("a", "failed", { blame: "rig" })] },
    { verdict: "fail", error: "provider exited as it started" },
    { verdict: "error", fault: "input", error: "A mistake.", tests: [result("a", "not-run")] },
  ])("is judged as it was: %#", (fields) => {
    const { tests = [], violations = [], ...header } = fields;
    const withoutExcuse = (each) =>
      Object.fromEntries(Object.entries(each).filter(([key]) => key !== "expected"));

    expect(judge(reread(fields))).toMatchObject({
      ...header,
      tests: tests.map(withoutExcuse),
      violations: violations.map(withoutExcuse),
    });
  });

  test("keeps an exit from being excused", () => {
    const old = reread({
      verdict: "fail",
      tests: [result("a", "failed", { reason: "provider exited: panic" })],
    });

    expect(revise([], [old]).added).toEqual([]);
  });
});
