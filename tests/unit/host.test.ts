import { existsSync } from "node:fs";
import { execaNode } from "execa";
import { expect, test, vi } from "vitest";
import { describeError, RigError } from "../../lib/errors.ts";
import { checkDisk, checkMemory } from "../../lib/host/checks.ts";
import { rigCache, rigScript } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { useScratch } from "./support/scratch.ts";

const cache = rigCache();
const scratch = useScratch();
const rig = (args, env) => execaNode(rigScript, args, { env, reject: false, all: true });

test("more nodes than the memory allows are refused, with the number that fits", () => {
  const asking = (nodes) => checkMemory(parseSettings({ nodes }, "/"), 4 * 2 ** 30);

  expect(asking(64).remedy).toBeUndefined();
  expect(asking(65)).toMatchObject({
    seen: "4.0 GiB, enough for 64 nodes",
    remedy: expect.stringContaining("nodes is 65"),
  });
});

test("a disk is measured where the folder would be", () => {
  expect(checkDisk(scratch.path("a", "b"), 1, "RIG_HOME").remedy).toBeUndefined();
  expect(checkDisk(scratch.path("a", "b"), 2 ** 60, "RIG_HOME").remedy).toContain("RIG_HOME");
});

test("a full disk is named, whichever program met it", () => {
  const ofGo = new Error("go build failed\nlink: write /a/b: no space left on device\nexit 1");

  expect(describeError(ofGo)).toMatch(/^The disk is full.*\nlink: write \/a\/b: no space/);
  expect(describeError(new RigError("other"))).toBe("other");
});

test("doctor names what is missing with its remedy, and changes nothing", async () => {
  // Node's own folder stays on the PATH, and may hold a Docker client.
  const env = { PATH: "/nowhere", DOCKER_HOST: `unix://${scratch.path("no.sock")}` };

  const { exitCode, stdout } = await rig(["doctor", "--runtime=kind"], env);

  expect(exitCode).toBe(3);
  expect(stdout).toMatch(/^ok +Node: v/m);
  expect(stdout).toMatch(/^FAIL +Go: not found\n +Install Go 1\./m);
  expect(stdout).toMatch(/^FAIL +Docker: no answer\n.*--runtime process/m);
  expect(["home", "cache"].filter((name) => existsSync(scratch.path(name)))).toEqual([]);
});

test("every mistake is told in one go, and nothing is created", async () => {
  vi.stubEnv("RIG_CACHE", cache);
  const shapes = [{ name: "a", cpu: 0, memory: "1Gi" }];
  scratch.write("home/config/Pulumi.dev.yaml", JSON.stringify({ config: { nodez: 1, shapes } }));
  const paths = ["provider", "kubemark", "expect"].map((flag) => `--${flag}=${scratch.path()}`);

  const { exitCode, all } = await rig(["up", "--values=v.yaml", ...paths]);

  expect(exitCode).toBe(2);
  for (const told of [
    "Did you mean nodes?",
    "shapes[0].cpu is 0",
    "it is for a chart",
    "is no provider checkout",
    "has no KubemarkMachine CRD",
    "There is no file at",
  ])
    expect(all).toContain(told);
  expect(existsSync(scratch.path("home", ".pulumi"))).toBe(false);
});
