import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PlatformClock } from "../../engine/observe/platform-clock.ts";

let clock, start, time;

beforeEach(() => {
  time = 0;
  vi.spyOn(Date, "now").mockImplementation(() => time);
  vi.spyOn(performance, "now").mockImplementation(() => time);
  vi.spyOn(process.hrtime, "bigint").mockImplementation(() => BigInt(time * 1e6));
  clock = new PlatformClock(false);
  start = clock.now();
});
afterEach(() => vi.restoreAllMocks());

function pass(seconds, ...stalled) {
  clock.stalledOn(stalled);
  for (let second = 0; second < seconds; second++) {
    time += 1000;
    clock.stalledOn(stalled);
  }
  return (clock.now() - start) / 1000;
}

test("it stands still during an outage, and for as long again", () => {
  expect([pass(5), pass(40, "cluster-api")]).toEqual([5, 5]);
  expect(clock.stalledSeconds()).toBe(40);
  expect([pass(40), pass(3)]).toEqual([5, 8]);
  expect(clock.outages()).toMatchObject([{ what: "cluster-api" }]);
  expect(clock.stalledSeconds()).toBe(0);
});

test("a time in which the host stood still is an outage, even before the next reading", () => {
  time += 90_000;

  expect(clock.now()).toBe(start);
  expect(clock.outages()).toMatchObject([{ what: "the host" }]);
});
