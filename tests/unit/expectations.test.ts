import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tooWide } from "../../engine/judge/expectations.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { projectRoot } from "../../lib/paths.ts";
import { refusal } from "./support/errors.ts";
import { failed, judged, ran } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const specs = ["Drift Labels", "Drift Taints"];
const load = (text) => readExpectations(scratch.write("expected.yaml", text), specs);
const under = (text, ...tests) => judged(tests, { bugs: load(text) });

describe("format 3", () => {
  const clean =
    'bugs:\n  - name: twice\n    reason: A bug.\n    shownBy: ["core: Drift Labels"]\n    causes: [scaled-down-twice]\n';
  const twice = { cause: "scaled-down-twice" };
  const elsewhere = (cause) =>
    ran("scale: out", { violations: [{ invariant: "machine-lost", message: "", cause }] });

  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a byte-order mark", `\uFEFF${clean}`],
    ["several documents", `---\nformatVersion: 3\n---\n${clean}---\n`],
    [
      "another case and spacing",
      clean.replace("core: Drift Labels", "Core:drift  LABELS").replace("scaled", "Scaled"),
    ],
    ["no quotes", clean.replaceAll('"', "")],
    ["no brackets", clean.replace(/[[\]]/g, "")],
  ])("a file with %s excuses what a clean one does", (_, text) => {
    expect(under(text, failed("Drift Labels", twice), elsewhere(twice.cause)).verdict).toBe("pass");
    expect(under(text, ran("Drift Labels")).bugs).toMatchObject([{ status: "fixed" }]);
  });

  test.each([
    [clean.replace("Labels", "Lables"), 'Did you mean "Drift Labels"?'],
    [clean.replace("core: ", ""), 'written "SCENARIO: NAME"'],
    [clean.replace("reason", "reson"), "Did you mean reason?"],
    [clean.replace("down-twice", "down-twise"), "such as scaled-down-twice"],
    [clean.replace("scaled-down-twice", "unknown"), "no cause excuses what is unknown"],
    [`${clean}---\n${clean}`, "listed twice"],
    [`formatVersion: 4\n${clean}`, "needs a newer rig"],
    ["bugs: [{ name: a, reason: b }]", "it covers nothing"],
    [`${clean}    message: "("\n`, "give a regular expression"],
    [`${clean}#${"x".repeat(2 ** 20)}`, "1 MiB"],
  ])("mistake %# is refused with its remedy", async (text, remedy) => {
    expect(await refusal(() => load(text))).toContain(remedy);
  });

  test.each([
    ["pass", "its test fails in the known way", [failed("Drift Labels", twice)]],
    [
      "fail",
      "its test fails in another way",
      [failed("Drift Labels", { cause: "scaled-down-unmarked" })],
    ],
    ["fail", "its test fails for no known cause", [failed("Drift Labels")]],
    ["pass", "its cause turns up elsewhere", [elsewhere(twice.cause)]],
    ["fail", "the same harm has another cause", [elsewhere("scaled-down-unmarked")]],
    [
      "fail",
      "its cause turns up, and its test passes",
      [elsewhere(twice.cause), ran("Drift Labels")],
    ],
    [
      "pass",
      "its cause turns up, and its test passes vacuously",
      [elsewhere(twice.cause), ran("Drift Labels", { vacuous: "x" })],
    ],
    [
      "pass",
      "its cause turns up, and its test passes in one round",
      [elsewhere(twice.cause), ran("Drift Labels"), failed("Drift Labels", twice)],
    ],
    ["fail", "its failure ends the run", [failed("Drift Labels", twice, { fatal: true })]],
    ["error", "the rig fails its test", [failed("Drift Labels", { ...twice, culprit: "rig" })]],
  ])("the verdict is %s if %s", (verdict, _, tests) => {
    expect(under(clean, ...tests).verdict).toBe(verdict);
  });

  test("shownAs holds in the bug's own tests alone", () => {
    const text = clean.replace("causes", "shownAs");

    expect(under(text, failed("Drift Labels", twice)).verdict).toBe("pass");
    expect(under(text, elsewhere(twice.cause)).verdict).toBe("fail");
  });

  test("a bug that says nothing of its failure excuses any in its own test, and is warned of", () => {
    const text = 'bugs: [{ name: a, reason: b, shownBy: ["a.ts: it"] }]';

    expect(under(text, failed("a.ts: it")).verdict).toBe("pass");
    expect(under(text, failed("b.ts: it")).verdict).toBe("fail");
    expect(under(text, failed("a.ts: it", { kind: "exit" })).verdict).toBe("fail");
    expect(tooWide(load(text))).toEqual([expect.stringContaining("whatever goes wrong")]);
  });

  test("a pattern that backtracks without end is bad input", () => {
    const text = 'bugs: [{ name: a, reason: b, flakyIn: [core], message: "^(a+)+b" }]';

    expect(under(text, failed("it", { message: "a".repeat(80) }))).toMatchObject({
      fault: "input",
      error: expect.stringContaining("limit of 2 s"),
    });
  });
});

describe("formats 1 and 2", () => {
  const clean = "specs:\n  - name: Drift Labels\n    reason: A bug.\n";
  const leaking = (count, id = "Drift Labels") =>
    ran(id, {
      violations: Array.from({ length: count }, (_, n) => ({
        invariant: "machine-leaked",
        message: `Machine m-${n} has no NodeClaim.`,
      })),
    });

  test.each([
    [clean.replace("Labels", "Lables"), 'Did you mean "Drift Labels"?'],
    [`${clean}---\n${clean}`, "listed twice"],
    ["invariants:\n  - { name: max-sise, reason: x }\n", 'Did you mean "max-size"?'],
  ])("mistake %# is refused with its remedy", async (text, remedy) => {
    expect(await refusal(() => load(text))).toContain(remedy);
  });

  test.each([
    ["failure", failed("Drift Labels"), "known-failure", "pass"],
    ["failure", failed("Drift Labels", { cause: "claimed-twice" }), "known-failure", "pass"],
    ["failure", ran("Drift Labels"), "fixed", "pass"],
    ["failure", leaking(1), "passed", "fail"],
    ["failure", ran("Drift Labels", { ending: "skipped" }), "skipped", "error"],
    ["flaky", failed("Drift Labels"), "known-failure", "pass"],
    ["flaky", ran("Drift Labels"), "passed", "pass"],
    ["failure", failed("Drift Taints"), "failed", "fail"],
  ])(
    "with an entry of %s, case %# has its outcome and verdict",
    (kind, record, outcome, verdict) => {
      expect(under(`${clean}    expect: ${kind}\n`, record)).toMatchObject({
        verdict,
        tests: [{ outcome }],
      });
    },
  );

  test("a listed invariant excuses the provider's panic, and never its exit or the rig's crash", () => {
    const verdictAfter = (component, cause) =>
      under(
        "invariants:\n  - { name: controller-crash, reason: A bug. }\n",
        ran("Drift Labels", {
          violations: [{ invariant: "controller-crash", message: "", component, cause }],
        }),
      ).verdict;

    expect([
      verdictAfter("provider"),
      verdictAfter("provider", "exited"),
      verdictAfter("cluster-api"),
    ]).toEqual(["pass", "fail", "error"]);
  });

  test.each([
    ["name: counts-agree", [leaking(9)], "pass"],
    ["name: node-orphaned", [leaking(1)], "fail"],
    ["name: machine-leaked", [failed("Drift Labels")], "fail"],
    ["name: machine-leaked, tests: [drift labels]", [leaking(1)], "pass"],
    ["name: machine-leaked, tests: core", [leaking(1)], "pass"],
    ["name: machine-leaked, tests: [scale, Drift Taints]", [leaking(1)], "fail"],
    ["name: machine-leaked, message: m-0", [leaking(1)], "pass"],
    ["name: machine-leaked, message: m-0", [leaking(2)], "fail"],
    ["name: machine-leaked, max: 2", [leaking(2), leaking(2, "Drift Taints")], "pass"],
    ["name: machine-leaked, max: 2", [leaking(3)], "fail"],
  ])("with {%s}, case %# gives its verdict", (entry, tests, verdict) => {
    expect(under(`invariants:\n  - { ${entry}, reason: A bug. }\n`, ...tests).verdict).toBe(
      verdict,
    );
  });

  test.each([
    ["message: removed", ["Machine removed"], "pass"],
    ["message: removed", ["Timed out"], "fail"],
    ["tests: [another]", ["Machine removed"], "fail"],
    ["max: 1", ["once", "twice"], "fail"],
  ])("a scenario's entry with {%s} and the failures %j gives %s", (limit, messages, verdict) => {
    const failures = messages.map((message) => failed("scale: out", { message }));

    expect(
      under(`scenarios:\n  - { name: scale, ${limit}, reason: A bug. }\n`, ...failures).verdict,
    ).toBe(verdict);
  });

  test("an entry that excuses an invariant everywhere is warned of", () => {
    const text =
      "invariants:\n  - { name: max-size, reason: x }\n  - { name: machine-lost, max: 1, reason: x }\n";

    expect(tooWide(load(text))).toEqual([
      expect.stringContaining("excuses max-size in every test"),
    ]);
  });
});

describe("the shipped file", () => {
  const path = join(projectRoot, "expectations", "karpenter-provider-cluster-api.yaml");

  test("is short, and says how each bug fails", () => {
    expect(tooWide(readExpectations(path))).toEqual([]);
    expect(readFileSync(path, "utf8").split("\n").length).toBeLessThan(120);
  });

  test("gives each bug a test of its own", () => {
    const untested = readExpectations(path).filter(
      ({ shownBy = [], flakyIn = [] }) => shownBy.length + flakyIn.length === 0,
    );

    expect(untested.map(({ name }) => name)).toEqual([]);
  });
});
