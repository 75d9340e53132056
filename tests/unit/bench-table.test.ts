import { expect, test } from "vitest";
import { renderTable } from "../../bench/table.ts";

const reading = (value, baseline, target) => ({
  what: "up",
  unit: "s",
  value,
  baseline: baseline && { what: "bare", value: baseline },
  target,
});
const rowOf = (readings) => renderTable(readings).split("\n").slice(2).join("\n");

test("a figure has the median and the range of its rounds, and the ratio of the medians", () => {
  const rounds = [30, 9, 20].map((value, round) => reading(value, 9 + round, { ratio: 2 }));
  expect(rowOf(rounds)).toBe(
    "| up | 20 s (9 to 30) | bare: 10 s (9 to 11) | 2.00 | 2 times: met |",
  );
});

test.each([
  [[reading(21, 10, { ratio: 2 })], "2 times: MISSED"],
  [[reading(21, undefined, { ratio: 2 })], "2 times: no baseline"],
  [[9, 12].map((value) => reading(value, undefined, { value: 10 })), "10.5 s (9 to 12)"],
  [[9, 12].map((value) => reading(value, undefined, { value: 10 })), "10 s: MISSED"],
])("%j says %s", (readings, words) => {
  expect(rowOf(readings)).toContain(words);
});
