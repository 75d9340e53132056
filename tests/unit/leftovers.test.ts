import { spawn } from "node:child_process";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { destroy } from "../../cli/commands/destroy.ts";
import { gc } from "../../cli/commands/gc.ts";
import { restart } from "../../cli/commands/restart.ts";
import { StackState } from "../../cli/pulumi/backend.ts";
import { daemon } from "../../components/plugin/handlers/daemon.ts";
import { ProviderControl } from "../../engine/faults/provider-control.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { daemonsWithin, killAll, ownTag, runMark, runVariable } from "../../lib/host/orphans.ts";
import { isRunning, startTime } from "../../lib/host/process-table.ts";
import { projectName, rigHome, StackFolder } from "../../lib/paths.ts";
import { firstLeader } from "../../lib/stack/stand-ins.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { eventually, idle } from "./support/daemons.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

vi.mock("../../cli/pulumi/install.ts", () => ({
  hasPulumi: async () => true,
  installPulumi: async () => {
    throw new Error("ENOSPC: no space left on device, write");
  },
}));

const scratch = useScratch();
// This process's ID, as an earlier process bore it.
const deadTag = `${process.pid}-00000000`;

beforeEach(() => vi.spyOn(console, "log").mockImplementation(() => undefined));
afterEach(async () => {
  vi.restoreAllMocks();
  await Promise.all(StackFolder.allIn(rigHome()).map(removeStackFolder));
});

function childOf(mark, ...args) {
  const child = spawn(process.execPath, ["-e", idle, ...args], { env: { [runVariable]: mark } });
  onTestFinished(() => void child.kill());
  return child.pid;
}

function daemonOf(stack) {
  return daemonIn(StackFolder.of(stack));
}

function daemonIn(folder) {
  const command = { file: process.execPath, args: ["-e", idle], env: {}, cwd: folder.path };
  return new Daemons(folder).start("etcd", command);
}

const lock = (holder) =>
  scratch.write(
    `home/.pulumi/locks/organization/${projectName}/dev/a.json`,
    JSON.stringify({ hostname: hostname(), ...holder }),
  );

test("recovery ends what a dead run of this home started, and nothing else", async () => {
  const marks = [runMark(deadTag), runMark(ownTag()), `${runMark(deadTag)}-other`];
  const pids = marks.map((mark) => childOf(mark));
  const folders = [deadTag, ownTag()].map((tag) => scratch.write(`home/scratch/${tag}.x/a`, ""));

  await new StackState("dev").claim();

  expect(pids.map((pid) => Boolean(startTime(pid)))).toEqual([false, true, true]);
  expect(folders.map(existsSync)).toEqual([false, true]);
});

test.each([
  ["recovery", () => new StackState("dev").claim()],
  ["gc", () => gc({})],
])("%s removes the files of an orphan that it had to end", async (_, clearUp) => {
  const orphan = childOf(runMark(deadTag));
  const files = [
    `home/scratch/${orphan}.x/a`,
    `cache/programs/etcd.draft.${hostname()}.${orphan}/a`,
  ];
  const paths = files.map((file) => scratch.write(file, ""));

  await clearUp();

  expect(paths.filter(existsSync)).toEqual([]);
});

test("a killed process is waited for, though it loses its mark before it ends", async () => {
  const pid = childOf("");
  const sightings = [[{ pid, started: startTime(pid) }]];
  const kill = process.kill.bind(process);
  // The first signal stands for one that is slow to take effect.
  vi.spyOn(process, "kill")
    .mockImplementationOnce(() => true)
    .mockImplementation(kill);

  await killAll(() => sightings.pop() ?? []);

  expect(startTime(pid)).toBeUndefined();
});

test("a lock counts only while its holder lives", async () => {
  const path = lock({ pid: childOf("", "pulumi") });
  expect(await refusal(() => new StackState("dev").claim())).toContain("being changed by");

  lock({ pid: 1234, hostname: "elsewhere" });
  expect(await refusal(() => new StackState("dev").claim())).toContain(`delete ${path}`);

  const recycled = childOf("");
  lock({ pid: recycled });
  await new StackState("dev").claim();
  expect(startTime(recycled)).toBeDefined();
});

test("gc removes dead, abandoned and deleted stacks, and spares the living", async () => {
  const names = ["dead", "abandoned", "deleted", "alive", "in-a-run"];
  const records = await Promise.all(names.map(daemonOf));
  process.kill(records[0].pid, "SIGKILL");
  await eventually(() => isRunning(records[0])).toBe(false);
  scratch.write("home/runs/abandoned", deadTag);
  scratch.write("home/runs/in-a-run", `${childOf("")}`);
  rmSync(StackFolder.of("deleted").path, { recursive: true });
  const configs = names
    .slice(0, 2)
    .map((name) => scratch.write(`home/config/Pulumi.${name}.yaml`, ""));

  await gc({ dryRun: true });
  expect(console.log).toHaveBeenCalledTimes(3);
  expect(records.map(isRunning)).toEqual([false, true, true, true, true]);

  await gc({});
  expect(records.map(isRunning)).toEqual([false, false, false, true, true]);
  expect(StackFolder.allIn(rigHome()).map(({ name }) => name)).toEqual(["alive", "in-a-run"]);
  expect(configs.map(existsSync)).toEqual([true, false]);
});

test("gc removes a killed run's workers, and spares their stack and a live run's", async () => {
  const folders = ["killed", "tested"].map((name) => StackFolder.of(name));
  const workers = folders.map((folder) => StackFolder.of("worker-1", folder.workers));
  const records = await Promise.all([...folders, ...workers].map(daemonIn));
  symlinkSync(deadTag, folders[0].testLock);
  symlinkSync(ownTag(), folders[1].testLock);

  await gc({ dryRun: true });
  expect(console.log.mock.calls).toEqual([[expect.stringContaining(folders[0].workers)]]);
  expect(records.every(isRunning)).toBe(true);

  await gc({});
  expect(records.map(isRunning)).toEqual([true, true, false, true]);
  expect(folders.map((folder) => existsSync(folder.workers))).toEqual([false, true]);
});

test("destroy removes a stack though the disk has no room for Pulumi", async () => {
  const record = await daemonOf("dev");
  scratch.write(`home/.pulumi/stacks/${projectName}/dev.json`, "{}");

  await destroy({ stack: "dev" });

  expect(isRunning(record)).toBe(false);
  expect([StackFolder.allIn(rigHome()), new StackState("dev").exists()]).toEqual([[], false]);
});

const serving = { file: process.execPath, args: ["-e", `console.log("up"); ${idle}`], env: {} };
const ready = { logLine: "up" };

test.each([
  ["restart", () => restart(undefined, { stack: "dev" })],
  ["a restart of another daemon", () => restart("etcd", { stack: "dev" })],
  ["a run of the tests", (stack) => new ProviderControl(stack).restore()],
  ["an update", ({ folder }) => daemon.create({ ...serving, ready, folder, name: "provider" }, {})],
])("after a killed test with two replicas, %s leaves one provider", async (_, recover) => {
  const folder = StackFolder.of("dev");
  const daemons = new Daemons(folder);
  const components = ["etcd", "provider"];
  const stack = { folder: folder.path, components, settings: { runtime: "process" } };
  scratch.write("home/stacks/dev/stack.json", JSON.stringify(stack));
  const command = { ...serving, cwd: folder.path };
  for (const name of components) daemons.declare(name, { command, ready });
  daemons.displace("provider");
  await Promise.all([...components, firstLeader].map((name) => daemons.start(name, command)));

  await recover(stack);

  expect(daemons.names()).toEqual(components);
  expect(daemonsWithin(folder.path)).toHaveLength(2);
  expect(daemons.declared("provider").isDisplaced).toBeUndefined();
});
