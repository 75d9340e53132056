import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { symlinkSync, truncateSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ConfigFile } from "../../cli/pulumi/config-file.ts";
import { readJson, replaceUserFile } from "../../lib/host/files.ts";
import { loadKubeconfig } from "../../lib/kubernetes/kubeconfig.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const read = (path) => readFileSync(path, "utf8");
const modeOf = (path) => statSync(path).mode & 0o777;

test("a write that fails half-way leaves the file as it was, and nothing beside it", () => {
  const path = scratch.write("folder/mine.yaml", "old");
  function* content() {
    yield Buffer.from("ne");
    throw new Error("ENOSPC");
  }

  expect(() => replaceUserFile(path, content())).toThrow("ENOSPC");

  expect(read(path)).toBe("old");
  expect(readdirSync(scratch.path("folder"))).toEqual(["mine.yaml"]);
});

test("a file keeps its mode, and links to it stay links", () => {
  const path = scratch.write("real/deep/mine.yaml", "old");
  chmodSync(path, 0o664);
  symlinkSync("../deep/mine.yaml", scratch.path("real/deep/link"));
  symlinkSync("real/deep", scratch.path("folder"));
  symlinkSync("folder/link", scratch.path("link"));

  replaceUserFile(scratch.path("link"), "new");

  expect([read(path), modeOf(path)]).toEqual(["new", 0o664]);
});

test("a link to a file that does not exist yet is followed", () => {
  symlinkSync("later.yaml", scratch.path("link"));

  replaceUserFile(scratch.path("link"), "new");

  expect(read(scratch.path("later.yaml"))).toBe("new");
});

test("a pipe is written to, and stays a pipe", async () => {
  const pipe = scratch.path("pipe");
  execFileSync("mkfifo", [pipe]);
  const reader = execa("cat", [pipe], { timeout: 30_000 });

  replaceUserFile(pipe, "new");

  expect((await reader).stdout).toBe("new");
  expect(lstatSync(pipe).isFIFO()).toBe(true);
});

test("a stack's configuration starts private, and may be a link to a file of the user's", () => {
  const [fresh, linked] = [new ConfigFile("fresh"), new ConfigFile("linked")];
  const mine = scratch.write("mine.yaml", "config: {}\n", 0o640);
  fresh.update({ nodes: 3 });
  symlinkSync(mine, linked.path);

  linked.update({ nodes: 3 });

  expect([modeOf(fresh.path), modeOf(mine)]).toEqual([0o600, 0o640]);
  expect(read(mine)).toContain("nodes: 3");
});

test("an oversized file is not read", async () => {
  const json = scratch.write("large.json", `${" ".repeat(64 * 2 ** 20)}1`);
  const kubeconfig = scratch.write("kubeconfig", "");
  truncateSync(kubeconfig, 400 * 2 ** 20);

  expect(readJson(json)).toBeUndefined();
  expect(await refusal(() => loadKubeconfig("kubeconfig", kubeconfig))).toContain("16 MiB");
});
