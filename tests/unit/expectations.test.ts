import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { expect as writeExpectations } from "../../cli/commands/expect.ts";
import { expectedTests, expectedViolations } from "../../engine/judge/expectations.ts";
import { matchExpectations, readExpectations } from "../../engine/judge/expectation-file.ts";
import { refusal } from "./support/errors.ts";
import { reportWith, verdictOn } from "./support/reports.ts";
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
  [`formatVersion: 2\n${clean}`, "needs a newer rig"],
  ["invariants:\n  - { name: max-sise, reason: x }\n", 'Did you mean "max-size"?'],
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

test("updating a file adds failures, drops fixes, and keeps the user's words", () => {
  const tests = [result("Old", "failed"), result("Mended", "passed"), result("New", "failed")];
  const report = JSON.stringify(reportWith({ tests }));
  const file = scratch.write(
    "expected.yaml",
    "specs:\n  - name: Old\n    reason: Mine. # Ask first.\n  - { name: Mended, reason: x }\n",
  );

  writeExpectations(scratch.write("report.json", report), file);

  expect(readExpectations(file).specs.map(({ name }) => name)).toEqual(["Old", "New"]);
  expect(readFileSync(file, "utf8")).toContain("reason: Mine. # Ask first.");
});

test("the shipped file opens, and names only invariants that exist", () => {
  const path = new URL("../../expectations/karpenter-provider-cluster-api.yaml", import.meta.url);

  const { specs, invariants } = matchExpectations(fileURLToPath(path), undefined);

  expect(specs.map(({ name }) => name)).toContain("Drift NodePool Drift NodeRequirements");
  expect(invariants.map(({ name }) => name)).toContain("unique-provider-id");
});
