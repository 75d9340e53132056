import fc from "fast-check";
import { expect, test } from "vitest";
import { shardsOf, mostUsefulStacks, jobOf, mayStart, nextJob } from "../../engine/run/schedule.ts";
import { specTimes } from "../../engine/suite/spec-facts.ts";
import { check } from "./support/property.ts";

const roomy = 64 * 2 ** 30;

test("every spec goes to exactly one shard, in whatever order the machine lists them", () => {
  const specs = fc.uniqueArray(fc.string());
  check(
    fc.property(specs, fc.integer({ min: 1, max: 9 }), (names, shards) => {
      const hands = shardsOf(names, shards, "regression");
      expect(hands.flat().sort()).toEqual(names.toSorted());
      expect(shardsOf(names.toReversed(), shards, "regression")).toEqual(hands);
    }),
  );
});

test("a heavy spec runs beside neither another nor one with a short deadline", () => {
  const [heavy, tight, plain] = ["Performance x", "Integration DoNotDisrupt x", "Drift x"].map(
    (name) => jobOf(name, "regression"),
  );
  expect(mayStart(heavy, [heavy])).toBe(false);
  expect(mayStart(heavy, [tight])).toBe(false);
  expect(mayStart(tight, [heavy])).toBe(false);
  expect(mayStart(plain, [heavy, tight, plain])).toBe(true);
});

test("the specs of the pinned suite that allow only seconds for a step are known as such", () => {
  const tight = [...specTimes.keys()].filter((spec) => jobOf(spec, "regression").isTimingSensitive);
  expect(tight.toSorted()).toEqual([
    expect.stringContaining("DoNotDisrupt Grace Period"),
    expect.stringContaining("a NodeClass that isn't Ready"),
    expect.stringContaining("delete pod that has a pre-stop hook"),
    expect.stringContaining("delete pod with do-not-disrupt"),
    expect.stringContaining("drain pods on a node in order"),
  ]);
});

test("the longest job starts first, and a lane counts as one job", () => {
  const [short, long] = [{ seconds: 10 }, { seconds: 50 }];
  const inLane = { seconds: 30, lane: "heavy" };
  expect(nextJob([short, long, inLane], [])).toBe(long);
  expect(nextJob([long, inLane, { ...inLane }], [])).toBe(inLane);
});

test("a heavy job and a tight one count as one, so that neither is left to the end", () => {
  const [heavy, tight] = [
    { seconds: 30, lane: "heavy" },
    { seconds: 25, isTimingSensitive: true },
  ];
  const waiting = [{ seconds: 50 }, tight, heavy];
  expect(nextJob(waiting, [])).toBe(heavy);
  expect(nextJob(waiting, [{ seconds: 9, isTimingSensitive: true }])).toBe(tight);
});

test("an urgent job goes before a longer one", () => {
  const urgent = { seconds: 5, isUrgent: true };
  expect(nextJob([{ seconds: 50 }, urgent], [])).toBe(urgent);
});

test("the most stacks follow the work and the memory", () => {
  const many = Array(100).fill({ seconds: 100 });
  expect(mostUsefulStacks([{ seconds: 900 }, { seconds: 5 }], roomy)).toBe(2);
  expect(mostUsefulStacks([], roomy)).toBe(1);
  expect(mostUsefulStacks(many, roomy)).toBe(16);
  expect(mostUsefulStacks(many, 3 * 2 ** 30)).toBe(2);
});

test("urgent jobs go quickest first, unless no other job follows them", () => {
  const [long, short] = [25, 5].map((seconds) => ({ seconds, isUrgent: true }));

  expect(nextJob([long, short, { seconds: 100 }], [])).toBe(short);
  expect(nextJob([short, long], [])).toBe(long);
});
