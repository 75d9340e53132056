import { expect, test } from "vitest";
import { Watch } from "../../cli/supervisor/watch.ts";

function watching(...codes) {
  const watch = new Watch();
  for (const [id, code] of codes.entries())
    watch.hear({ type: "entered", id, code: { file: "mine.ts", ...code } });
  return watch;
}

function ticksUntilKilled(watch, share = 1) {
  for (let ticks = 1; ticks < 1000; ticks++) if (watch.tick(share)) return ticks;
  return Infinity;
}

test.each([
  ["a load", [{ seconds: 30 }], 1, 31],
  ["a test", [{ test: "a", seconds: 100 }], 1, 106],
  ["a test that gets a quarter of a core", [{ test: "a", seconds: 100 }], 0.25, 421],
  [
    "a test beside a longer one",
    [
      { test: "a", seconds: 1 },
      { test: "b", seconds: 100 },
    ],
    1,
    106,
  ],
  ["a stopped process", [{ seconds: 30 }], 0, Infinity],
  ["the rig's own work", [], 1, Infinity],
])("%s may block for its time", (_, codes, share, ticks) => {
  expect(ticksUntilKilled(watching(...codes), share)).toBe(ticks);
});

test("a process that blocks after a test is killed, unless it answers", () => {
  const watch = watching({ test: "a", seconds: 1 });
  watch.hear({ type: "left", id: 0 });
  for (let ticks = 0; ticks < 100; ticks++) {
    watch.hear({ type: "alive" });
    expect(watch.tick()).toBe(false);
  }

  expect(ticksUntilKilled(watch)).toBe(60);
  expect(watch.failureAfter("was ended by SIGKILL")).toMatchObject({
    fault: "input",
    message: expect.stringMatching(/^The test "a" of mine.ts .* blocked for 60 s/),
  });
});

test("a terminal's Ctrl-C, which reaches both processes, is not the scenario's doing", () => {
  const watch = watching({ test: "a", seconds: 1 });
  watch.hear({ type: "signalled", signal: "SIGINT" });
  watch.interrupt("SIGINT");
  watch.hear({ type: "done", status: 3 });

  expect(watch.failureAfter("exited with status 3")).toBeUndefined();
});

test("a crash with no scenario of the user's is the rig's", () => {
  expect(watching().failureAfter("was ended by SIGKILL").fault).toBe("rig");
});
