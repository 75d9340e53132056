import { existsSync, statSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { isRunning, startTime } from "../../lib/host/process-table.ts";
import { StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { eventually, idle, logOf } from "./support/daemons.ts";
import { useScratch } from "./support/scratch.ts";

useScratch();
let folder, neighbour, daemons;

beforeEach(() => {
  folder = StackFolder.of("dev");
  neighbour = StackFolder.of("other");
  daemons = new Daemons(folder);
});
afterEach(async () => {
  vi.restoreAllMocks();
  await Promise.all([folder, neighbour].map(removeStackFolder));
});

/** Starts a Node script as a daemon, and waits until it has run. */
async function start(name, script = "", stack = folder) {
  const args = ["-e", `${script}; console.log("started", process.pid); ${idle}`];
  const command = { file: process.execPath, args, env: {}, cwd: stack.workDir(name) };
  const record = await new Daemons(stack).start(name, command);
  await eventually(() => logOf(stack, name)).toContain(`started ${record.pid}`);
  return record;
}

test("a later command finds a daemon through the stack's folder, and stops it", async () => {
  const record = await start("etcd");
  const later = new Daemons(StackFolder.of("dev"));
  expect(later.names()).toEqual(["etcd"]);
  expect(later.running("etcd")).toEqual(record);
  await later.stop("etcd");
  expect(isRunning(record)).toBe(false);
  expect(later.names()).toEqual([]);
});

test("a daemon's errors go to a log that only its owner can read", async () => {
  await start("etcd", 'console.error("a complaint")');
  expect(logOf(folder, "etcd")).toContain("a complaint");
  expect(statSync(folder.log("etcd")).mode & 0o077).toBe(0);
});

test("starting again replaces the process and keeps its log", async () => {
  const first = await start("etcd");
  const second = await start("etcd");
  expect([first, second].map(isRunning)).toEqual([false, true]);
  expect(logOf(folder, "etcd")).toContain(`started ${first.pid}`);
});

test("a daemon that was killed is seen to be gone, and can still be stopped", async () => {
  const { pid } = await start("etcd");
  process.kill(pid, "SIGKILL");
  await eventually(() => daemons.running("etcd")).toBeUndefined();
  await daemons.stop("etcd");
  expect(daemons.names()).toEqual([]);
});

test("a daemon is asked to end, and killed if it will not", async () => {
  const kill = vi.spyOn(process, "kill");
  const record = await start("etcd", 'process.on("SIGTERM", () => {})');
  await daemons.stop("etcd");
  expect(isRunning(record)).toBe(false);
  expect(kill.mock.calls.map(([, signal]) => signal)).toEqual(["SIGTERM", "SIGKILL"]);
});

test("a daemon's children end with it", async () => {
  const spawn = `require("node:child_process").spawn(process.execPath, ["-e", "${idle}"])`;
  await start("kubemark", `console.log("child", ${spawn}.pid)`);
  const child = Number(/child (\d+)/.exec(logOf(folder, "kubemark"))[1]);
  expect(startTime(child)).toBeDefined();
  await daemons.stop("kubemark");
  await eventually(() => startTime(child)).toBeUndefined();
});

test("a recycled process ID is never signalled", async () => {
  const bystander = await start("etcd", "", neighbour);
  const stale = { pid: bystander.pid, started: startTime(process.pid).replace(/\d/g, "0") };
  writePrivate(`${folder.processRecords}/etcd.json`, JSON.stringify(stale));
  const kill = vi.spyOn(process, "kill");
  expect(daemons.names()).toEqual(["etcd"]);
  await daemons.stop("etcd");
  expect(kill).not.toHaveBeenCalled();
  expect(isRunning(bystander)).toBe(true);
  expect(daemons.names()).toEqual([]);
});

test("a program that cannot be started is named, and leaves no record", async () => {
  const file = `${folder.path}/absent`;
  const starting = daemons.start("etcd", { file, args: [], env: {}, cwd: folder.path });
  await expect(starting).rejects.toThrow(file);
  expect(daemons.names()).toEqual([]);
});

test("removing a stack's folder stops its daemons and no other stack's", async () => {
  const records = await Promise.all([start("a"), start("b"), start("a", "", neighbour)]);
  await removeStackFolder(folder);
  expect(records.map(isRunning)).toEqual([false, false, true]);
  expect(existsSync(folder.path)).toBe(false);
});
