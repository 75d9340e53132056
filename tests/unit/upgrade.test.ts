import { expect, test } from "vitest";
import { showedNothing, stakeOf } from "../../engine/judge/judge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { renderSummary } from "../../engine/report/summary.ts";
import { at, failed, judged, ran, subject } from "./support/reports.ts";

const replaced = (...order) =>
  order.map((replacedBy, index) => ({
    at: at(index * 50),
    object: "provider",
    verb: "fault",
    actor: "test",
    change: "",
    replacedBy,
  }));
const [upgrade, rollback] = [replaced("earlier", "own"), replaced("own", "earlier")];
const passed = ran("upgrade: other", { writes: upgrade });
const failing = (cause, second, writes, more) =>
  failed("upgrade: it", { cause, at: at(second) }, { writes, ...more });
const alone = (cause) => ({
  control: cause ? failing(cause, 70, replaced("earlier", "earlier")) : ran("upgrade: it"),
});
const unexplained = (message) => ({
  control: failed(
    "upgrade: it",
    { message, at: at(70) },
    { writes: replaced("earlier", "earlier") },
  ),
});
const loss = (second) => ({
  invariant: "machine-lost",
  message: "",
  cause: "deleted-live-machine",
  at: at(second),
});

test.each([
  ["failed", "a failure after the upgrade", failing("live-node-drifted", 70, upgrade, alone())],
  ["skipped", "one before it", failing("live-node-drifted", 20, upgrade)],
  [
    "skipped",
    "one that the control has too",
    failing("launch-abandoned", 70, upgrade, alone("launch-abandoned")),
  ],
  [
    "failed",
    "one whose control fails otherwise",
    failing("live-node-drifted", 70, upgrade, alone("launch-abandoned")),
  ],
  [
    "skipped",
    "an unexplained one that the control has too",
    failing(undefined, 70, upgrade, unexplained("It is wrong.")),
  ],
  [
    "failed",
    "an unexplained one whose control has another",
    failing(undefined, 70, upgrade, unexplained("Something else is wrong.")),
  ],
  ["failed", "a failure before a rollback", failing("claimed-twice", 20, rollback, alone())],
  ["failed", "a failure after it", failing("live-node-drifted", 70, rollback, alone())],
  [
    "skipped",
    "a race of the earlier provider's after it",
    failing("claimed-twice", 70, rollback, alone()),
  ],
  [
    "skipped",
    "what follows from the earlier provider's harm",
    failing(undefined, 70, upgrade, { violations: [loss(20)] }),
  ],
])("the outcome is %s for %s", (outcome, _, record) => {
  const report = judged([record, passed]);

  expect(report.tests[0].outcome).toBe(outcome);
  expect(exitCodeOf(report)).toBe(outcome === "failed" ? 1 : 0);
});

test.each([
  [20, 0],
  [70, 1],
])("a violation after %d s of an upgrade at 50 s gives the status %d", (second, status) => {
  const report = judged([
    ran("upgrade: it", { writes: upgrade, violations: [loss(second)], ...alone() }),
  ]);

  expect([report.violations.length, exitCodeOf(report)]).toEqual([status, status]);
});

test("the rig's own failure stays the rig's", () => {
  const record = failed("upgrade: it", { culprit: "rig", at: at(20) }, { writes: upgrade });

  expect(judged([record, passed]).fault).toBe("rig");
});

test("a run in which the earlier provider spoils every upgrade is no pass", () => {
  const report = judged([ran("scale: it"), failing("launch-refused", 20, upgrade)]);

  expect(exitCodeOf(report)).toBe(3);
  expect(report.error).toMatch(/^No upgrade was tested.*launch-refused/);
});

test("a busy host gives the earlier provider more time too", () => {
  expect(stakeOf(judged([]), failing(undefined, 20, upgrade))).not.toBe("excused");
});

test.each([
  ["claimed-twice", true],
  ["launch-refused", false],
])("after the earlier provider's %s, whether the test runs again is %s", (cause, runsAgain) => {
  expect(showedNothing(judged([]), failing(cause, 20, upgrade))).toBe(runsAgain);
});

test("the report names both providers, and what was not covered", () => {
  const upgradeFrom = { ...subject, name: "old", commit: "9be2dd2" };

  const summary = renderSummary(
    judged([passed, failing("launch-refused", 20, upgrade)], {}, { upgradeFrom }),
  );

  expect(summary).toContain("The upgrade is from old, commit 9be2dd2 to fork.");
  expect(summary).toContain("Cut short by the earlier provider, so not covered: it.");
});
