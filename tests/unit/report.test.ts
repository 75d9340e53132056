import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderHtml } from "../../engine/report/html.ts";
import { renderJunit } from "../../engine/report/junit.ts";
import { problems } from "../../engine/report/problems.ts";
import { remarks } from "../../engine/report/remarks.ts";
import { headline, tally } from "../../engine/report/report.ts";
import { fenced, plain, renderSummary } from "../../engine/report/summary.ts";
import { awkwardText, check } from "./support/property.ts";
import { at, failed, judged, ran, reportWith as report, subject } from "./support/reports.ts";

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

test("an outage of the platform gets a warning", () => {
  const health = { outages: [{ what: "cluster-api", from: at(0), to: at(40) }] };

  expect(remarks(judged([ran("a", { health })])).join()).toMatch(/stalled.*cluster-api for 40 s/);
});

describe("a report with a new violation and a known bug", () => {
  const violations = [{ ...tooBig, cause: "maximum-ignored", at: at(9) }];
  const writes = [
    { at: at(1), actor: "provider", verb: "patch", object: "a", change: "b", deciding: true },
  ];
  const bugs = [{ name: "old", reason: "It is old.", flakyIn: ["core: b"], message: "wrong" }];
  const both = judged([ran("a", { violations, writes }), failed("b")], { bugs });

  test.each([renderSummary, renderHtml])(
    "leads with the violation and its cause, in %o",
    (render) => {
      const text = render(both);
      const parts = [
        "Broken invariant",
        "Cause: maximum-ignored. The provider",
        "Writes that led",
        "1 violation",
        "Known bugs",
        "It is old.",
      ];

      const places = parts.map((part) => text.indexOf(part));
      expect(places).not.toContain(-1);
      expect(places).toEqual(places.toSorted((a, b) => a - b));
    },
  );

  test("does not call the test that broke it passed", () => {
    expect(renderSummary(both)).toContain("| core | a | violated |");
    expect(tally(both)).toMatch(/^0 passed/);
  });
});

test("a stalled launch quotes Karpenter", () => {
  const stalled = failed("a", {}, { events: ["InsufficientCapacityError: no compatible types"] });

  expect(problems(judged([stalled]))[0].detail).toContain(
    "Karpenter says: InsufficientCapacityError",
  );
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
