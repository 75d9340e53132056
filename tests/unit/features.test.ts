import { expect, test } from "vitest";
import { featuresIn, lostFeatures } from "../../engine/judge/features.ts";

const result = (outcome, more) => ({
  scenario: "features",
  name: outcome,
  feature: "spot",
  outcome,
  fault: outcome.includes("fail") ? "provider" : undefined,
  ...more,
});
const findings = (...tests) => ({ tests, violations: [] });
const spotIn = (found) => featuresIn(found).find(({ name }) => name === "spot");
const [passed, failed] = [result("passed"), result("failed", { reason: "No node." })];
const lacking = result("skipped", { unsupported: true, reason: "None on offer." });

test.each([
  ["works", [passed]],
  ["broken", [passed, failed]],
  ["broken", [result("known-failure")]],
  [
    "broken",
    [
      passed,
      {
        scenario: "core",
        name: "Drift NodePool Drift NodeRequirements",
        outcome: "failed",
        fault: "provider",
      },
    ],
  ],
  ["unsupported", [failed, lacking]],
  ["untested", []],
  ["untested", [result("skipped", { reason: "The gate is off." })]],
  ["untested", [result("passed", { vacuous: "It shows nothing." })]],
  ["untested", [result("failed", { fault: "rig" })]],
])("a feature is %s after %j", (status, tests) => {
  expect(spotIn(findings(...tests)).status).toBe(status);
});

test("a violation during a passing test breaks its feature, and is the evidence", () => {
  const violations = [
    {
      invariant: "max-size",
      scenario: "features",
      test: "passed",
      fault: "provider",
      message: "Too many.",
    },
  ];

  expect(spotIn({ tests: [passed], violations })).toMatchObject({
    status: "broken",
    reason: "passed: Too many.",
  });
});

test("a feature is lost if it worked and is now broken or unsupported, but not if it is untested", () => {
  const lost = [[failed], [lacking], [], [passed]].map((tests) =>
    lostFeatures(findings(passed), findings(...tests)),
  );

  expect(lost).toEqual([["spot"], ["spot"], [], []]);
});
