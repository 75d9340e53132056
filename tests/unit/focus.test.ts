import { expect, test } from "vitest";
import { focusedOn } from "../../engine/run/focus.ts";
import { exactly } from "../../engine/suite/specs.ts";

const tests = [
  { scenario: "races", name: "a slow launch (once)" },
  { scenario: "races", name: "a slow deletion" },
  { scenario: "scale", name: "out and in" },
  { scenario: "core", name: "Drift slow" },
  { scenario: "core", name: "Drift Labels" },
];

test.each([
  ["deletion", [1, 2, 3, 4]],
  ["(?i)DELETION", [1, 2, 3, 4]],
  ["^a slow launch", [0, 2, 3, 4]],
  [exactly("a slow launch (once)"), [0, 2, 3, 4]],
  ["Labels", [2, 3, 4]],
  ["(?P<go>only)", [2, 3, 4]],
  [undefined, [0, 1, 2, 3, 4]],
])("focus %s narrows only the scenarios in which it matches", (focus, kept) => {
  expect(focusedOn(tests, focus)).toEqual(kept.map((index) => tests[index]));
});

test("a focus that matches nothing at all leaves the races whole", () => {
  expect(focusedOn(tests.slice(0, 3), "Labels")).toEqual(tests.slice(0, 3));
});
