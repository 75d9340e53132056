import { existsSync } from "node:fs";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { checkEngine } from "../../lib/host/checks.ts";
import { contextHost } from "../../lib/host/docker.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { imageLoadingScript } from "../../lib/host/kind-clusters.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();

function standIn(name, script) {
  writePrivate(scratch.path("bin", name), `#!/bin/sh\n${script}\n`, 0o700);
  vi.stubEnv("PATH", `${scratch.path("bin")}:/usr/bin:/bin`);
}

test.each([
  [
    "colima unix:///Users/a b/.colima/docker.sock",
    undefined,
    "unix:///Users/a b/.colima/docker.sock",
  ],
  ["default unix:///var/run/docker.sock", undefined, undefined],
  ["default unix:///mine.sock", "unix:///mine.sock", "unix:///mine.sock"],
])("with the context %s, the plugin is given the right engine", async (context, variable, host) => {
  standIn("docker", `echo '${context}'`);
  vi.stubEnv("DOCKER_HOST", variable);

  expect(await contextHost()).toBe(host);
});

test("on kind, the nodes must fit the engine's memory, however much the host has", async () => {
  standIn("docker", `echo ${5 * 2 ** 30}`);
  const asking = (nodes) => checkEngine(parseSettings({ runtime: "kind", nodes }, "/"));

  expect((await asking(32)).remedy).toBeUndefined();
  expect(await asking(33)).toEqual({
    subject: "Docker's memory",
    seen: "5.0 GiB, enough for 32 nodes",
    remedy: "nodes is 33. Lower it, or give Docker more.",
  });
});

test.each([
  ["one platform, where Docker can", "", "save --platform=linux/arm64 "],
  ["whole, where it cannot", "case $2 in --platform*) exit 125 ;; esac", "save --output="],
])("an image is loaded as an archive: %s", async (_, refusal, saved) => {
  standIn(
    "docker",
    `${refusal}\nfor a; do case $a in --output=*) echo "$@" >"\${a#*=}" ;; esac; done`,
  );
  standIn("kind", 'echo "$5"; cat "$5"');
  const script = imageLoadingScript();
  const env = { KIND: "kind", NAME: "rig", IMAGE: "mine:1", PLATFORM: "linux/arm64" };

  const { stdout } = await execa("/bin/sh", ["-c", script], { env, lines: true });

  expect(stdout[1]).toMatch(new RegExp(`^${saved}.* mine:1$`));
  expect(existsSync(stdout[0])).toBe(false);
});
