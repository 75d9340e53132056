import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { processesWith } from "../../lib/host/process-table.ts";
import { rigScript } from "../../lib/paths.ts";
import { useScratch } from "./support/scratch.ts";

// Read before a test changes it, so that every run shares the cache of compiled TypeScript.
const TMPDIR = tmpdir();
const scratch = useScratch();
const header = `import { test } from "karpenter-capi-rig/testing";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
test("a", () => {});
`;
const patiently = (look) => expect.poll(look, { timeout: 50_000 });
const processesLeft = () =>
  processesWith("RIG_HOME").filter(({ value }) => value === scratch.path("home"));

/** These load a scenario, and need no stack for that. */
function rig(source, args = ["list", "mine.ts"]) {
  scratch.write("mine.ts", header + source);
  return execaNode(rigScript, args, {
    cwd: scratch.path(),
    env: { TMPDIR },
    all: true,
    reject: false,
    forceKillAfterDelay: false,
  });
}

test.each([
  ["process.exit(0)", /called process.exit\(0\)/],
  ["await new Promise(() => {})", /never settles/],
  ["process.kill(process.pid)", /sent SIGTERM/],
  ["process.kill(process.pid, 'SIGKILL')", /ended by SIGKILL/],
  ["Promise.reject(new Error('oops'))", /uncaught.*oops/],
  ["await new Promise(() => setInterval(() => { throw 7; }))", /uncaught.*7/],
])("%s is bad input", async (source, message) => {
  const { exitCode, all } = await rig(source);

  expect([exitCode, all]).toEqual([2, expect.stringMatching(message)]);
  expect(all).toContain(`The scenario ${scratch.path("mine.ts")}`);
});

test("what a scenario leaves neither holds the rig nor sets its status", async () => {
  const { exitCode, all } = await rig(`
    setInterval(() => {}, 1000);
    process.exitCode = 7;
    process.on("exit", () => process.reallyExit(9));
    process.chdir("/");
    const { PATH, RIG_HOME } = process.env;
    spawn("sh", ["-c", "sleep 600 &"], { detached: true, stdio: "inherit" });
    spawn("sleep", ["600"], { detached: true, stdio: "inherit", env: { PATH, RIG_HOME } });`);

  expect(exitCode, all).toBe(0);
  await patiently(processesLeft).toEqual([]);
});

test.each([
  ["SIGTERM", 3],
  ["SIGKILL", undefined],
])("%s ends a scenario that never yields", async (signal, status) => {
  const child = rig(
    `process.removeAllListeners("SIGTERM"); writeFileSync("looping", ""); for (;;);`,
  );
  await patiently(() => existsSync(scratch.path("looping"))).toBe(true);

  child.kill(signal);

  expect((await child).exitCode).toBe(status);
  await patiently(processesLeft).toEqual([]);
});

test.each(["process.exit(0)", "throw new Error('oops')"])(
  "after %s, the report is this run's and agrees with the status",
  async (source) => {
    const { exitCode, all } = await rig(source, ["run", "--tests=mine.ts", "--out=out"]);

    expect(exitCode, all).toBe(2);
    expect(JSON.parse(readFileSync(scratch.path("out/report.json")))).toMatchObject({
      verdict: "error",
      error: expect.stringContaining("mine.ts"),
    });
  },
);
