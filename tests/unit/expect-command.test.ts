import { readFileSync } from "node:fs";
import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { expect as rigExpect } from "../../cli/commands/expect.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { expectedTests, expectedViolations } from "../../engine/judge/expectations.ts";
import { patternOf } from "../../engine/judge/message-pattern.ts";
import { refusal } from "./support/errors.ts";
import { awkwardText, check } from "./support/property.ts";
import { reportWith, verdictOn } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const result = (name, outcome, more) => ({ scenario: "core", name, outcome, seconds: 1, ...more });
const leak = (machine, test = "A") => ({
  invariant: "machine-leaked",
  message: `Machine ${machine} has no NodeClaim after the test.`,
  test,
});

beforeEach(() => void vi.spyOn(console, "log").mockReturnValue());

/** Updates a file from these reports, and returns its entries and its text. */
function updated(before, ...reports) {
  const file = scratch.write("expected.yaml", before);
  const paths = reports.map((fields, n) =>
    scratch.write(`${n}.json`, JSON.stringify(reportWith(fields))),
  );
  rigExpect(...paths, file);
  return { ...readExpectations(file), text: readFileSync(file, "utf8") };
}

test.each(["\n", "\r\n", "\r"])(
  "it adds failures, drops fixes, and keeps the user's words, with %j",
  (end) => {
    const tests = [result("Old", "failed"), result("Mended", "passed"), result("New", "failed")];
    const before =
      "specs:\n  - name: Old\n    reason: Mine. # Ask first.\n  - { name: Mended, reason: x }\n";

    const { specs, text } = updated(before.replaceAll("\n", end), { tests });

    expect(specs.map(({ name }) => name)).toEqual(["Old", "New"]);
    expect(text).toContain("reason: Mine. # Ask first.");
  },
);

test("an entry keeps a reason whose anchor was in one that is dropped", () => {
  const before = "specs:\n  - { name: A, reason: &why Shared. }\n  - { name: B, reason: *why }\n";

  expect(updated(before, { tests: [result("A", "passed")] }).specs).toMatchObject([
    { name: "B", reason: "Shared." },
  ]);
});

test("a file that is not UTF-8 is refused, and left as it is", async () => {
  const bytes = Buffer.from("specs:\n  - { name: A, reason: Größe }\n", "latin1");

  expect(await refusal(() => updated(bytes, {}))).toContain("not UTF-8");
  expect(readFileSync(scratch.path("expected.yaml"))).toEqual(bytes);
});

test("its entries cover the reports, and no other test, message or number", () => {
  const failure = result("out", "failed", {
    scenario: "scale",
    reason: "Machine c02-a-x7k2p is being removed",
  });
  const first = { tests: [failure, result("A", "passed")], violations: [leak("a-1"), leak("a-2")] };
  const second = {
    tests: [{ ...failure, outcome: "passed" }, result("A", "passed")],
    violations: [],
  };

  const file = updated("", first, second);

  expect(file.scenarios).toMatchObject([{ name: "scale", tests: ["out"], expect: "flaky" }]);
  expect(file.invariants).toMatchObject([
    { name: "machine-leaked", tests: ["A"], max: 2, expect: "flaky" },
  ]);
  const verdictWith = (changes) => {
    const { tests, violations } = { ...first, ...changes };
    return verdictOn({
      tests: expectedTests(tests, file),
      violations: expectedViolations(violations, file),
    });
  };
  expect(verdictWith({})).toBe("pass");
  expect(verdictWith({ violations: [leak("b-9")] })).toBe("pass");
  expect(verdictWith({ violations: ["a-1", "a-2", "a-3"].map((name) => leak(name)) })).toBe("fail");
  expect(verdictWith({ violations: [leak("a-1", "B")] })).toBe("fail");
  expect(verdictWith({ tests: [{ ...failure, reason: "Timed out" }] })).toBe("fail");
});

test("an entry that excuses an invariant everywhere is narrowed, or dropped if it is fixed", () => {
  const before =
    "invariants:\n  - { name: counts-agree, reason: Mine. }\n  - { name: max-size, reason: x }\n";

  const { invariants } = updated(before, {
    tests: [result("A", "passed")],
    violations: [leak("a-1")],
  });

  expect(invariants).toMatchObject([
    { name: "machine-leaked", tests: ["A"], max: 1, reason: "Mine." },
  ]);
});

test("an invariant's entry loses the tests in which it is fixed, and keeps those that did not run", () => {
  const before = "invariants:\n  - { name: max-size, tests: [A, B], reason: x }\n";

  expect(updated(before, { tests: [result("A", "passed")] }).invariants).toMatchObject([
    { tests: ["B"] },
  ]);
});

test("it writes no entry for a provider that exits", () => {
  const message = "provider exited: panic";
  const report = {
    tests: [result("A", "failed", { reason: message })],
    violations: [{ invariant: "controller-crash", component: "provider", message, test: "A" }],
  };

  expect(updated("", report)).toMatchObject({ specs: [], invariants: [] });
});

test("a message matches its own pattern", () => {
  check(
    fc.property(fc.array(awkwardText, { maxLength: 12 }), (parts) => {
      expect(parts.join(" ")).toMatch(new RegExp(patternOf(parts.join(" ")), "s"));
    }),
  );
});
