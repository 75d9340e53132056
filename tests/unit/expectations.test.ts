import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { expectedTests, expectedViolations, tooWide } from "../../engine/judge/expectations.ts";
import { matchExpectations } from "../../engine/record/expectation-file.ts";
import { refusal } from "./support/errors.ts";
import { verdictOn } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const specs = ["Drift Labels", "Drift Taints"];
const clean = "specs:\n  - name: Drift Labels\n    reason: A bug.\n";
const load = (text) => matchExpectations(scratch.write("expected.yaml", text), specs);
const result = (name, outcome, more) => ({ scenario: "core", name, outcome, seconds: 1, ...more });

test.each([
  ["CRLF", clean.replaceAll("\n", "\r\n")],
  ["a byte-order mark", `\uFEFF${clean}`],
  ["several documents", `---\nformatVersion: 1\n---\n${clean}---\n`],
  ["another case and spacing", clean.replace("Drift Labels", "drift  LABELS")],
])("a file with %s reads as a clean one", (_, text) => {
  expect(load(text)).toEqual(load(clean));
  expect(load(text).specs).toEqual([{ name: "Drift Labels", expect: "failure", reason: "A bug." }]);
});

test.each([
  [clean.replace("Labels", "Lables"), 'Did you mean "Drift Labels"?'],
  [clean.replace("reason", "reson"), "Did you mean reason?"],
  [`${clean}---\n${clean}`, "listed twice"],
  [`formatVersion: 3\n${clean}`, "needs a newer rig"],
  ["invariants:\n  - { name: max-sise, reason: x }\n", 'Did you mean "max-size"?'],
  [`${clean}    message: "("\n`, "give a regular expression"],
  [`${clean}#${"x".repeat(2 ** 20)}`, "1 MiB"],
])("mistake %# is refused with its remedy", async (text, remedy) => {
  expect(await refusal(() => load(text))).toContain(remedy);
});

test.each([
  ["failure", result("Drift Labels", "failed"), "known-failure", "pass"],
  ["failure", result("Drift Labels", "passed"), "fixed", "pass"],
  ["failure", result("Drift Labels", "skipped"), "skipped", "error"],
  ["flaky", result("Drift Labels", "failed"), "known-failure", "pass"],
  ["flaky", result("Drift Labels", "passed"), "passed", "pass"],
  ["failure", result("Drift Taints", "failed"), "failed", "fail"],
  ["failure", result("Drift Labels", "failed", { blame: "rig" }), "failed", "error"],
])("an entry of %s and %j give %s", (kind, seen, outcome, verdict) => {
  const tests = expectedTests([seen], load(`${clean}    expect: ${kind}\n`));

  expect(tests[0].outcome).toBe(outcome);
  expect(verdictOn({ tests, violations: [] })).toBe(verdict);
});

test("a listed invariant excuses the provider's crash, and never the rig's", () => {
  const expectations = load("invariants:\n  - { name: controller-crash, reason: A bug. }\n");
  const verdictAfter = (component) =>
    verdictOn({
      tests: [result("Drift Labels", "passed")],
      violations: expectedViolations([{ invariant: "controller-crash", component }], expectations),
    });

  expect([verdictAfter("provider"), verdictAfter("cluster-api")]).toEqual(["pass", "error"]);
});

const leaks = (count, test = "Drift Labels") =>
  Array.from({ length: count }, (_, n) => ({
    invariant: "machine-leaked",
    message: `Machine m-${n} has no NodeClaim.`,
    scenario: "core",
    test,
  }));

test.each([
  ["name: counts-agree", leaks(9), "pass"],
  ["name: node-orphaned", leaks(1), "fail"],
  ["name: machine-leaked, tests: [drift labels]", leaks(1), "pass"],
  ["name: machine-leaked, tests: core", leaks(1), "pass"],
  ["name: machine-leaked, tests: [scale, Drift Taints]", leaks(1), "fail"],
  ["name: machine-leaked, message: m-0", leaks(1), "pass"],
  ["name: machine-leaked, message: m-0", leaks(2), "fail"],
  ["name: machine-leaked, max: 2", [...leaks(2), ...leaks(2, "Drift Taints")], "pass"],
  ["name: machine-leaked, max: 2", leaks(3), "fail"],
])("with {%s}, case %# gives its verdict", (entry, violations, verdict) => {
  const expectations = load(`invariants:\n  - { ${entry}, reason: A bug. }\n`);

  const judged = expectedViolations(violations, expectations);

  expect(verdictOn({ tests: [result("Drift Labels", "passed")], violations: judged })).toBe(
    verdict,
  );
});

test.each([
  ["message: removed", ["Machine removed"], "pass"],
  ["message: removed", ["Timed out"], "fail"],
  ["tests: [another]", ["Machine removed"], "fail"],
  ["max: 1", ["once", "twice"], "fail"],
  ["expect: flaky", ["provider exited: panic"], "fail"],
])("a scenario's entry with {%s} and the failures %j gives %s", (limit, reasons, verdict) => {
  const expectations = load(`scenarios:\n  - { name: scale, ${limit}, reason: A bug. }\n`);
  const failures = reasons.map((reason) => result("out", "failed", { scenario: "scale", reason }));

  expect(verdictOn({ tests: expectedTests(failures, expectations) })).toBe(verdict);
});

test("nothing excuses a provider that exits, or a failure that ends the run", () => {
  const expectations = load(
    `${clean}invariants:\n  - { name: controller-crash, reason: A bug. }\n`,
  );
  const exit = {
    invariant: "controller-crash",
    component: "provider",
    message: "provider exited: x",
  };
  const tests = [
    result("Drift Labels", "failed", { fatal: true }),
    result("Drift Taints", "not-run"),
  ];

  expect(expectedViolations([exit], expectations)).toEqual([exit]);
  expect(verdictOn({ tests: expectedTests(tests, expectations) })).toBe("fail");
});

test("a vacuous pass fixes nothing", () => {
  const [{ outcome }] = expectedTests(
    [result("Drift Labels", "passed", { vacuous: "x" })],
    load(clean),
  );

  expect(outcome).toBe("passed");
});

test("an entry that excuses an invariant everywhere is warned of", () => {
  const text =
    "invariants:\n  - { name: max-size, reason: x }\n  - { name: machine-lost, max: 1, reason: x }\n";

  expect(tooWide(load(text))).toEqual([expect.stringContaining("excuses max-size in every test")]);
});

test("the shipped file opens, and names only invariants that exist", () => {
  const path = new URL("../../expectations/karpenter-provider-cluster-api.yaml", import.meta.url);

  const expectations = matchExpectations(fileURLToPath(path), undefined);
  const { specs, invariants } = expectations;

  expect(specs.map(({ name }) => name)).toContain("Drift NodePool Drift NodeRequirements");
  expect(invariants.map(({ name }) => name)).toContain("unique-provider-id");
  expect(tooWide(expectations)).toEqual([]);
});
