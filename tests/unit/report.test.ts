import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderJunit } from "../../engine/report/junit.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { problems } from "../../engine/report/problems.ts";
import { remarks } from "../../engine/report/remarks.ts";
import { headline, tally } from "../../engine/report/report.ts";
import { fenced, plain, renderSummary } from "../../engine/report/summary.ts";
import { awkwardText, check } from "./support/property.ts";
import { reportWith as report, subject, verdictOn } from "./support/reports.ts";

const selfTest = { ...subject, name: "reference-provider", selfTest: true };
const result = (outcome, fields) => ({
  scenario: "core",
  name: "a",
  outcome,
  seconds: 2,
  ...fields,
});
const results = (...outcomes) => outcomes.map((outcome) => result(outcome, { name: outcome }));
const tooBig = { invariant: "max-size", message: "4 of 3" };
const crash = (component) => ({ invariant: "controller-crash", message: "exited", component });

test.each([
  ["failed", 40, true],
  ["failed", 3, false],
  ["known-failure", 40, false],
])("a timeout that %s at a load of %i a core gets a warning: %s", (outcome, loadPerCore, warns) => {
  const said = remarks(report({ tests: [result(outcome, { loadPerCore })] }));

  expect(said.some((remark) => /overloaded when these timed out.*: a\.$/.test(remark))).toBe(warns);
});

describe("the verdict", () => {
  test.each([
    [["passed", "skipped", "known-failure"], "pass"],
    [["passed", "failed"], "fail"],
    [["failed", "not-run"], "fail"],
    [["passed", "not-run"], "error"],
    [["skipped"], "error"],
    [[], "error"],
  ])("on %j is %s", (outcomes, verdict) => {
    expect(verdictOn({ tests: results(...outcomes), violations: [] })).toBe(verdict);
  });

  test.each([tooBig, crash("provider")])("is fail on $invariant, though all passed", (broken) => {
    expect(verdictOn({ tests: results("passed"), violations: [broken] })).toBe("fail");
  });

  test("does not blame the provider when the rig broke", () => {
    const tests = results("failed");
    expect(verdictOn({ tests, violations: [tooBig, crash("etcd")] })).toBe("error");
    expect(verdictOn({ tests, error: { fault: "host", message: "disk full" } })).toBe("error");
  });

  test("sets the documented exit status", () => {
    expect(["pass", "fail", "error"].map((verdict) => exitCodeOf({ verdict }))).toEqual([0, 1, 3]);
    expect(["provider", "input", "host", "rig"].map((fault) => exitCodeOf({ fault }))).toEqual([
      1, 2, 3, 3,
    ]);
  });
});

describe("the headline", () => {
  test("names what was tested, with its commit and hash", () => {
    const built = { ...subject, commit: "2e0fec7-dirty", sha256: "0123456789abcdef" };
    expect(headline(report({ subject: built }))).toBe(
      "FAIL: fork (Karpenter v1.5.0, commit 2e0fec7-dirty, sha256 0123456789ab)",
    );
  });

  test("calls a run on the reference provider a self-test", () => {
    expect(headline(report({ subject: selfTest, verdict: "pass" }))).toBe(
      "PASS: self-test of reference-provider (Karpenter v1.5.0)",
    );
  });
});

test("the tally counts each outcome, and the violations", () => {
  const tests = results("skipped", "passed", "passed");
  expect(tally(report({ tests, violations: [tooBig] }))).toBe(
    "2 passed, 0 failed, 1 skipped, 1 violation",
  );
});

test("a flood of one violation is cut short, and hides no other", () => {
  const [flood, other] = problems(report({ violations: [...Array(25).fill(tooBig), crash("x")] }));
  expect(flood.detail).toBe(`${"4 of 3\n".repeat(10)}… and 15 more in report.json`);
  expect(other).toEqual({ title: "Broken invariant: controller-crash", detail: "exited" });
});

describe("junit.xml", () => {
  const tags = (xml) => xml.match(/<\/?\w+/g);

  test("counts failures and skips", () => {
    const tests = results("passed", "fixed", "failed", "skipped", "not-run", "known-failure");
    expect(renderJunit(report({ tests }))).toContain(
      '<testsuite name="core" tests="6" failures="1" errors="0" skipped="3"',
    );
  });

  test("shows a violation and an early end as cases, though every test passed", () => {
    const xml = renderJunit(
      report({ tests: results("passed"), violations: [tooBig], error: "disk full" }),
    );
    expect(xml).toMatch(/name="max-size">\s*<failure message="4 of 3"/);
    expect(xml).toMatch(/name="the run">\s*<error message="disk full"/);
  });

  const withText = (text) =>
    renderJunit(
      report({
        subject: { ...subject, name: text },
        tests: [result("failed", { name: text, reason: text })],
        violations: [{ ...tooBig, message: text }],
        error: text,
      }),
    );

  test("escapes markup", () => {
    expect(withText('"/><b>&')).toMatch(/message="&quot;\/(>|&gt;)&lt;b(>|&gt;)&amp;"/);
  });

  test("no text adds an element, or a character that XML forbids", () => {
    check(
      fc.property(awkwardText, (text) => {
        const xml = withText(`<x>${text}`);
        expect(tags(xml)).toEqual(tags(withText("harmless")));
        expect([...xml].filter((char) => char < " " && !"\t\n\r".includes(char))).toEqual([]);
        expect(xml).not.toMatch(/&(?!(amp|lt|gt|quot|apos|#x?[0-9A-F]+);)/);
      }),
    );
  });
});

describe("summary.md", () => {
  test("opens with the headline, and says when it was not the user's code", () => {
    expect(renderSummary(report())).toMatch(/^# FAIL: fork \(Karpenter v1\.5\.0\)\n/);
    expect(renderSummary(report())).not.toContain("not your code");
    expect(renderSummary(report({ subject: selfTest }))).toContain("not your code");
  });

  test("gives each phase's percentiles", () => {
    const perNode = [10, 2, 9].map((launched) => ({ nodeClaim: "a", seconds: { launched } }));
    const scale = { nodes: 3, outSeconds: 12, inSeconds: 4, perNode };
    expect(renderSummary(report({ scale }))).toContain("| launched | 2 | 9 | 10 | 10 | 10 |");
  });

  test("gives the time of each step, also from a report that has none for the half step", () => {
    const scale = { nodes: 3, outSeconds: 12, inSeconds: 4, perNode: [] };
    expect(renderSummary(report({ scale }))).toContain("out in 12 s, back to zero in 4 s.");
    expect(renderSummary(report({ scale: { ...scale, halfSeconds: 7 } }))).toContain(
      "out in 12 s, down to half in 7 s, back to zero in 4 s.",
    );
  });

  test("gives each component's usage, and warns only of a host that was saturated", () => {
    const summaryAt = (busyPercent) => {
      const components = [{ name: "provider", cpuSeconds: 1.5, memoryMiB: 60 }];
      const usage = { cores: 2, busyPercent, components };
      return renderSummary(report({ scale: { nodes: 3, perNode: [], usage } }));
    };
    expect(summaryAt(89)).toContain("| provider | 1.5 | 60 |");
    expect(summaryAt(89)).not.toContain("Warning");
    expect(summaryAt(90)).toContain("Warning: the host's 2 cores were 90% busy");
  });

  test("keeps markup in names, warnings and reasons as text", () => {
    const markup = "a|b\n<img> @all";
    const escaped = String.raw`a\|b \<img\> \@all`;
    const summary = renderSummary(
      report({
        subject: { ...subject, name: markup, warnings: [markup] },
        tests: [result("failed", { name: markup, reason: "```\n# PASS" })],
      }),
    );
    expect(summary).not.toContain("<img>");
    expect(summary).toContain(`Warning: ${escaped}\n`);
    expect(summary).toContain(`| core | ${escaped} | failed | 2 |`);
    expect(summary).toContain("````text\n```\n# PASS\n````");
  });

  test("inline text stays on one line with no live markup, and loses no word", () => {
    check(
      fc.property(awkwardText, (text) => {
        expect(plain(text).replace(/\\./g, "")).not.toMatch(/[\n\r\\`*_[\]<>|&]/);
        expect(plain(text).replace(/\\(.)/g, "$1").split(" ")).toEqual(text.split(/\s+/));
      }),
    );
  });

  test("no text can close its code block", () => {
    check(
      fc.property(awkwardText, (text) => {
        const [, fence, body] = /^(`{3,})text\n(.*)\n\1$/s.exec(fenced(text));
        expect(body).toBe(text);
        expect(body).not.toContain(fence);
      }),
    );
  });
});
