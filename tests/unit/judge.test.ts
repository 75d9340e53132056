import { describe, expect, test } from "vitest";
import { stakeOf } from "../../engine/judge/judge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { at, failed, judged, ran, subject } from "./support/reports.ts";

const exitOf = (...args) => exitCodeOf(judged(...args));
const [passed, skipped, notRun] = ["ran", "skipped", "not-run"].map((ending) =>
  ran(ending, { ending }),
);
const breaking = (violation, more) =>
  ran("a", { violations: [{ message: "", at: at(100), ...violation }], ...more });
const crash = (component) => breaking({ invariant: "controller-crash", component });
const known = { bugs: [{ name: "b", reason: "r", flakyIn: ["core"] }] };

describe("the exit status", () => {
  test.each([
    [0, "a pass and a skip", [passed, skipped]],
    [1, "a failure", [passed, failed("a")]],
    [1, "a failure that kept a test from running", [failed("a"), notRun]],
    [1, "a violation alone", [breaking({ invariant: "max-size" })]],
    [1, "a crash of the provider's", [crash("provider")]],
    [
      1,
      "a violation, and a later slip of its test",
      [failed("a", { culprit: "input" }, { violations: [{ invariant: "max-size" }] })],
    ],
    [2, "a slip", [failed("a", { culprit: "input" })]],
    [3, "a test that did not run", [passed, notRun]],
    [3, "skips alone", [skipped]],
    [3, "no test", []],
    [3, "a vacuous pass alone", [ran("a", { vacuous: "It asserts nothing." })]],
    [3, "a pass of the platform's, and a skip", [ran("a", { subject: "platform" }), skipped]],
    [3, "a failure of the platform's", [failed("a", {}, { subject: "platform" })]],
    [3, "a failure beside a crash of etcd", [failed("a"), crash("etcd")]],
    [
      3,
      "a failure with a broken kubelet",
      [failed("a", {}, { health: { outages: [], hasBrokenKubelet: true } })],
    ],
  ])("is %d after %s", (expected, _, tests) => {
    expect(exitOf(tests)).toBe(expected);
  });

  test("is that of what ended the run", () => {
    expect(exitOf([failed("a")], { errors: [{ fault: "host", message: "disk full" }] })).toBe(3);
  });

  test("is no pass if a known bug kept the learned tests from running", () => {
    const learner = failed("learner", {}, { cases: null });

    expect(judged([learner, passed], known)).toMatchObject({
      verdict: "error",
      error: expect.stringContaining("learner"),
    });
    expect(exitOf([learner, ran("learner", { round: 2, cases: [] })], known)).toBe(0);
  });
});

describe("blame needs evidence", () => {
  const stalled = (from, to) => ({
    health: { outages: [{ what: "cluster-api", from: at(from), to: at(to) }] },
  });
  const hung = {
    stalls: [{ name: "NodeClaim x", step: "NodeClaim" }],
    writes: [{ kind: "NodeClaim", object: "NodeClaim/x", at: at(1) }],
  };

  test.each([
    [3, "a check after an outage", failed("a", {}, stalled(10, 50))],
    [
      3,
      "an exit after an outage",
      failed("a", { kind: "exit", culprit: "provider" }, stalled(10, 50)),
    ],
    [
      3,
      "a timeout of no known cause after an outage",
      failed("a", { kind: "timeout" }, stalled(10, 50)),
    ],
    [
      3,
      "a timeout in the platform's turn",
      failed("a", { kind: "timeout", awaiting: "a kubelet" }, hung),
    ],
    [
      3,
      "counts that wait for the platform",
      breaking({ invariant: "slow-to-settle", awaiting: "a kubelet" }),
    ],
    [
      1,
      "a provider that hangs, though there was an outage",
      failed("a", { kind: "timeout" }, { ...hung, ...stalled(10, 50) }),
    ],
    [1, "a check after a hiccup", failed("a", {}, stalled(10, 13))],
    [1, "a check before an outage", failed("a", {}, stalled(110, 150))],
    [
      1,
      "a violation with a cause, after an outage",
      breaking({ invariant: "controller-crash", cause: "data-race" }, stalled(10, 50)),
    ],
  ])("exit %d for %s", (expected, _, record) => {
    expect(exitOf([record])).toBe(expected);
  });

  test("it names what stalled", () => {
    expect(judged([failed("a", {}, stalled(10, 50))]).tests[0].blameReason).toContain(
      "cluster-api was stalled for 40 s",
    );
  });

  test("a known bug explains a failure that is in doubt", () => {
    expect(exitOf([failed("a", {}, stalled(10, 50))], known)).toBe(0);
  });

  test("a leak that was not waited out decides nothing", () => {
    const leak = breaking({ invariant: "machine-leaked", suspected: true });

    expect(exitOf([leak])).toBe(3);
    expect(judged([leak, failed("b")]).violations).toMatchObject([
      { fault: "provider", suspected: true },
    ]);
  });
});

test.each([
  ["decisive", [passed], {}],
  ["already-red", [failed("b")], {}],
  ["excused", [failed("b")], known],
])("a failure that is under way is %s", (stake, tests, record) => {
  expect(stakeOf(judged(tests, record), failed("a"))).toBe(stake);
});

test("a lost feature fails, whatever the run is compared with", () => {
  const lacking = ran("features: spot", { ending: "skipped", feature: "spot", unsupported: true });
  const after = (before) => exitOf([passed, lacking], { earlier: { subject, tests: [before] } });

  expect(after(ran("features: spot", { feature: "spot" }))).toBe(1);
  expect(after(lacking)).toBe(0);
});

test("a test is compared with itself, and not with its namesake in another file", () => {
  const earlier = { subject, tests: [failed("a.ts: it"), ran("b.ts: it")] };

  expect(judged([failed("b.ts: it")], { earlier }).tests[0].change).toBe("regression");
});

test("judging a report again gives the same report", () => {
  const report = judged([failed("a"), crash("provider"), passed], known);
  const { record, ...header } = JSON.parse(JSON.stringify(report));

  expect(judged(record.tests, record, header)).toEqual(report);
});
