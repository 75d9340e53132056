import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ensureCached } from "../../lib/toolchain/cache.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const entry = () => scratch.path("cache", "etcd");
const filesOf = (folder) => readdirSync(folder).filter((name) => name !== ".seal");
const build = async (draft) => writeFileSync(join(draft, "binary"), "whole");

/** Starts a build that stays half done until `finish` is called. */
function slowBuild() {
  return new Promise((started) => {
    const done = ensureCached(entry(), async (draft) => {
      await build(draft);
      await new Promise((resume) => started({ finish: () => (resume(), done) }));
    });
  });
}

test("an entry is made once, and leaves no draft or lock", async () => {
  const make = vi.fn(build);
  await ensureCached(entry(), make);
  await ensureCached(entry(), make);
  expect(make).toHaveBeenCalledOnce();
  expect(filesOf(entry())).toEqual(["binary"]);
  expect(readdirSync(scratch.path("cache"))).toEqual(["etcd"]);
});

test("runs at the same moment make it once, and each finds it whole", async () => {
  const make = vi.fn(build);
  const use = () => ensureCached(entry(), make).then(() => filesOf(entry()));
  expect(await Promise.all([use(), use(), use()])).toEqual([["binary"], ["binary"], ["binary"]]);
  expect(make).toHaveBeenCalledOnce();
});

test("an entry does not exist until it is finished", async () => {
  const { finish } = await slowBuild();
  expect(existsSync(entry())).toBe(false);
  await finish();
  expect(existsSync(entry())).toBe(true);
});

test("a failed build leaves nothing, and the next run tries again", async () => {
  const failing = (draft) => build(draft).then(() => Promise.reject(new Error("disk full")));
  await expect(ensureCached(entry(), failing)).rejects.toThrow("disk full");
  expect(readdirSync(scratch.path("cache"))).toEqual([]);
  await ensureCached(entry(), build);
  expect(filesOf(entry())).toEqual(["binary"]);
});

test("a killed run's lock expires, and its draft is no part of the result", async () => {
  scratch.write("cache/etcd.draft/half-written", "");
  mkdirSync(`${entry()}.lock`);
  utimesSync(`${entry()}.lock`, 0, 0);
  await ensureCached(entry(), build);
  expect(filesOf(entry())).toEqual(["binary"]);
  expect(readdirSync(scratch.path("cache"))).toEqual(["etcd"]);
});

test("interrupting a run that waits leaves the one that builds alone", async () => {
  const { finish } = await slowBuild();
  const interrupt = new AbortController();
  const waiting = ensureCached(entry(), build, interrupt.signal);
  interrupt.abort(new Error("interrupted"));
  await expect(waiting).rejects.toThrow("interrupted");
  await finish();
  expect(filesOf(entry())).toEqual(["binary"]);
});

test.each([
  ["cut short", (file) => writeFileSync(file, "wh"), 2],
  ["overwritten", (file) => (writeFileSync(file, "WHOLE"), utimesSync(file, 1, 1)), 2],
  ["deleted", (file) => rmSync(file), 2],
  ["given another mode", (file) => chmodSync(file, 0o755), 2],
  ["only copied, as CI restores a cache", (file) => utimesSync(file, 1, 1), 1],
])("an entry whose file was %s is whole after the next run", async (_, harm, builds) => {
  const make = vi.fn(build);
  await ensureCached(entry(), make);
  harm(join(entry(), "binary"));

  await ensureCached(entry(), make);

  expect(make).toHaveBeenCalledTimes(builds);
  expect(readFileSync(join(entry(), "binary"), "utf8")).toBe("whole");
});
