import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as after } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { projectName, projectRoot, rigScript } from "../../lib/paths.ts";
import { patiently, sampleSuite } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const rounds = Number(process.env.RIG_TEST_INTERRUPTS ?? 8);
const seed = Number(process.env.RIG_TEST_SEED ?? 7);

const outlasts = (exited, ms) => Promise.race([after(ms, true), exited.then(() => false)]);

/** A terminal signals the whole foreground group; a CI host, only the process that it started. */
const signals = {
  "Ctrl-C": (pid) => process.kill(-pid, "SIGINT"),
  async "Ctrl-C twice"(pid, exited) {
    process.kill(-pid, "SIGINT");
    // Two signals at one instant would arrive as one.
    if (await outlasts(exited, 300)) process.kill(-pid, "SIGINT");
  },
  SIGTERM: (pid) => process.kill(pid, "SIGTERM"),
  SIGKILL: (pid) => process.kill(pid, "SIGKILL"),
};

// The run's one spec waits at a gate, so only the last phase can end before the signal comes.
const phases = {
  "start-up": { ms: 4000, begins: () => undefined },
  up: { ms: 15_000, begins: ({ hasSaid }) => hasSaid(/Updating stack/) },
  test: { ms: 2000, begins: ({ gate }) => patiently(() => readdirSync(gate)).toHaveLength(1) },
  destroy: {
    ms: 2000,
    begins({ gate, hasSaid }) {
      writeFileSync(join(gate, "open"), "");
      return hasSaid(/Destroying stack/);
    },
  },
};

function start(file, args, options) {
  const child = home.exec(file, args, { detached: true, ...options });
  let output = "";
  child.all.on("data", (chunk) => (output += chunk));
  // Orphans may hold its output open.
  const exited = new Promise((resolve) => child.once("exit", resolve));
  return { child, exited, hasSaid: (line) => patiently(() => output).toMatch(line) };
}

const startRig = (args, options) => start(process.execPath, [rigScript, ...args], options);

async function expectOneDestroyToClearUp(options) {
  await home.succeeds(["destroy"], options);

  home.expectNothingLeft();
  const checkpoint = home.path("home/.pulumi/stacks", projectName, "dev.json");
  const { latest } = existsSync(checkpoint) ? JSON.parse(readFileSync(checkpoint)).checkpoint : {};
  expect([...(latest?.resources ?? []), ...(latest?.pending_operations ?? [])]).toEqual([]);
}

const moments = fc
  .sample(fc.noBias(fc.integer({ min: 0, max: 999 })), { seed, numRuns: rounds })
  .map((thousandths, round) => {
    const phase = Object.keys(phases)[round % 4];
    // Sixteen rounds pair every phase with every signal. The first four are all the hardest.
    const signal = Object.keys(signals).at(round < 4 ? -1 : (round + Math.floor(round / 4)) % 4);
    return [signal, Math.round((thousandths / 1000) * phases[phase].ms), phase];
  });

test.each(moments)("%s, %d ms into %s", async (signal, delay, phase) => {
  const gate = mkdtempSync(home.path("gate-"));
  const args = ["run", "--stack=dev", "--tests=core", ...sampleSuite, "--focus=waits for its gate"];
  const { child, exited, hasSaid } = startRig(args, { env: { SAMPLE_GATE: gate } });
  await phases[phase].begins({ gate, hasSaid });

  // The moment is what is being varied, so this is no wait for a condition.
  const isRunning = await outlasts(exited, delay);
  expect(isRunning || phase === "destroy", "the run ended by itself").toBe(true);
  if (isRunning) await signals[signal](child.pid, exited);
  await exited;

  await expectOneDestroyToClearUp();
});

test("SIGKILL during a build", async () => {
  const options = { env: { RIG_CACHE: home.path("cache") } };
  const { child, exited } = startRig(["setup", "etcd"], options);
  await patiently(() => home.processes().join()).toMatch(/go build/);

  child.kill("SIGKILL");
  await exited;

  await expectOneDestroyToClearUp(options);
  expect(readdirSync(home.path("cache/programs"))).toEqual([]);
});

test("a live run's lock stands, and that of a plain pulumi that was killed does not", async () => {
  const script = 'eval "$(node bin/rig.js env --until=platform)"; exec pulumi up --yes -f';
  const { child, exited, hasSaid } = start("sh", ["-ec", script], { cwd: projectRoot });
  await hasSaid(/Daemon management-apiserver creating/);
  child.kill("SIGSTOP");

  const refused = await home.rig(["destroy"]);
  expect(refused.exitCode).toBe(2);
  expect(refused.all).toContain(`being changed by process ${child.pid}`);
  expect(await home.succeeds(["gc"])).toBe("Nothing to remove.");

  child.kill("SIGKILL");
  await exited;
  await expectOneDestroyToClearUp();
});
