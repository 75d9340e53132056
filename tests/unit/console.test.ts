import { PassThrough } from "node:stream";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ConsoleOutput } from "../../cli/console.ts";

const spec = { scenario: "core", name: "Drift Labels" };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

/** What is printed during one phase. */
async function printed(work, { verbose = false, isTTY = false } = {}) {
  vi.stubEnv("TERM", "xterm");
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 80, rows: 24 });
  const output = new ConsoleOutput(verbose, stream);
  await output.phase(
    "Working",
    async () => work(output),
    () => "Done",
  );
  return stream.read().toString();
}

test("a phase, a test and a violation each get one plain line", async () => {
  const text = await printed((output) => {
    output.planned(2);
    output.started(spec);
    output.violated({ invariant: "max-size", message: "4\nof 3" });
    vi.advanceTimersByTime(2000);
    output.ended({ ...spec, outcome: "passed", seconds: 2 });
    output.ended({ ...spec, outcome: "skipped", seconds: 0, reason: "\u001b[31mNo\nspot." });
  });

  expect(text.split("\n")).toEqual([
    "Working",
    "Violation of max-size: 4 of 3",
    "[1/2] passed core: Drift Labels (2 s)",
    "[2/2] skipped core: Drift Labels (0 s) No spot.",
    "Done (2 s)",
    "",
  ]);
});

test.each([
  ["never-released", "Cause: never-released. Timed out."],
  ["unknown", "Timed out."],
])("a failure's line has its cause, if that is known: %s", async (cause, ending) => {
  const text = await printed((output) => {
    output.planned(1);
    output.ended({ ...spec, outcome: "failed", seconds: 2, reason: "Timed out.", cause });
  });

  expect(text).toContain(`[1/1] failed core: Drift Labels (2 s) ${ending}\n`);
});

test.each([false, true])("Pulumi's lines are shown: %s", async (verbose) => {
  const text = await printed((output) => output.pulumiLine("+ Daemon etcd"), { verbose });

  expect(text.includes("Daemon etcd")).toBe(verbose);
});

test("a flood of one violation is cut short", async () => {
  const text = await printed((output) => {
    for (let n = 0; n < 50; n++) output.violated({ invariant: "max-size", message: `${n}` });
  });

  expect(text.match(/^Violation/gm)).toHaveLength(3);
});

const waiting = (output) => {
  output.started({ ...spec, usualSeconds: 20 });
  vi.advanceTimersByTime(125_000);
};

test("a long silence is broken by what runs, and for how long", async () => {
  expect((await printed(waiting)).match(/^Running.*/gm)).toEqual([
    "Running for 60 s, usually 20: Drift Labels",
    "Running for 120 s, usually 20: Drift Labels",
  ]);
});

test("a terminal shows that in place", async () => {
  const text = await printed(waiting, { isTTY: true });

  expect(text).toContain("3 s, usually 20: Drift Labels");
  expect(text).toContain("\u001b[2K");
  expect(text).not.toContain("Running for");
});
