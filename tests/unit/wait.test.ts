import { afterEach, describe, expect, test, vi } from "vitest";
import { allow, holdFor, secondsSince, TimeoutError, waitFor } from "../../lib/wait.ts";

const long = { seconds: 3600 };

/** A condition that gives these answers in turn, each a second later by the clock. */
function answers(...values) {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  return vi.fn(async () => {
    now += 1000;
    return values.shift();
  });
}

afterEach(() => vi.restoreAllMocks());

describe("waitFor", () => {
  test("asks until the condition holds", async () => {
    const condition = answers("0 nodes", "1 node", true);
    await waitFor("2 nodes", condition, long);
    expect(condition).toHaveBeenCalledTimes(3);
  });

  test("times out with what it wanted and what it last saw", async () => {
    const waiting = waitFor("2 nodes", answers("0 nodes", "1 node", true), { seconds: 2 });
    await expect(waiting).rejects.toBeInstanceOf(TimeoutError);
    await expect(waiting).rejects.toThrow("after 2 s waiting for 2 nodes. Last seen: 1 node");
  });

  test("accepts a condition that holds just as time runs out", async () => {
    await expect(waitFor("2 nodes", answers(true), { seconds: 0 })).resolves.toBeUndefined();
  });

  test("ends with the condition's own error", async () => {
    const error = new Error("the provider exited");
    await expect(waitFor("2 nodes", () => Promise.reject(error), long)).rejects.toBe(error);
  });
});

describe("holdFor", () => {
  test("keeps checking for the whole period", async () => {
    const condition = answers(true, true, true, "too late to matter");
    await holdFor("2 nodes", condition, { seconds: 3 });
    expect(condition).toHaveBeenCalledTimes(3);
  });

  test("fails on a single lapse", async () => {
    await expect(holdFor("2 nodes", answers(true, "1 node", true), { seconds: 3 })).rejects.toThrow(
      "Expected 2 nodes for 3 s, but saw: 1 node",
    );
  });
});

test.each([
  ["waitFor", waitFor, "not yet"],
  ["holdFor", holdFor, true],
])("%s ends with the reason of an interrupt", async (_, wait, answer) => {
  const interrupt = new AbortController();
  const condition = () => {
    interrupt.abort(new Error("interrupted"));
    return answer;
  };
  await expect(wait("2 nodes", condition, { ...long, signal: interrupt.signal })).rejects.toThrow(
    "interrupted",
  );
});

test("durations are rounded to a tenth of a second", () => {
  expect(secondsSince(1000, 3260)).toBe(2.3);
});

test.each([
  [{ timeout: 5 }, "timeout is no option"],
  [{ seconds: "5" }, "seconds is '5'"],
  [{ seconds: -1 }, "seconds is -1"],
  [{ seconds: 1, signal: {} }, "signal is no AbortSignal"],
  [5, "seconds is undefined"],
  [undefined, "seconds is undefined"],
])("the options %j are bad input to every wait", async (options, mistake) => {
  const waits = [
    waitFor("it", () => true, options),
    holdFor("it", () => "no", options),
    allow(() => true, options),
  ];

  for (const { reason } of await Promise.allSettled(waits))
    expect(reason).toMatchObject({ fault: "input", message: expect.stringContaining(mistake) });
});

test("a hold of no length still looks once", async () => {
  await expect(holdFor("it", () => "no", { seconds: 0 })).rejects.toThrow("but saw: no");
});
