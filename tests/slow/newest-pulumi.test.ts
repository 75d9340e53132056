import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { contentHash } from "../../lib/hash.ts";
import { shellQuote } from "../../lib/host/exec.ts";
import { projectRoot } from "../../lib/paths.ts";
import { ensureProgram } from "../../lib/toolchain/programs.ts";
import { useHome } from "../live/support/home.ts";

const [home, other] = [useHome(), useHome()];

/** As Pulumi's installer leaves it: the CLI, with its language host beside it. */
async function install() {
  const script = ["--import", "tsx", "scripts/newest-pulumi.ts"];
  const { exitCode, all, stdout } = await home.exec(process.execPath, script, { cwd: projectRoot });
  expect(exitCode, all).toBe(0);
  const host = [
    await ensureProgram("pulumi-language-nodejs"),
    "-typescript=false",
    "-nodeargs=--import tsx",
  ];
  const wrapper = `#!/bin/sh\nexec ${host.map(shellQuote).join(" ")} "$@"\n`;
  home.write("bin/pulumi-language-nodejs", wrapper, 0o755);
  symlinkSync(stdout, home.path("bin", "pulumi"));
  return { env: { PATH: [home.path("bin"), process.env.PATH].join(delimiter) } };
}

test("the newest Pulumi does the main job with a worker, and writes nothing into the checkout", async () => {
  const options = await install();
  const before = contentHash(join(projectRoot, "stacks"));
  const plain = 'eval "$(node bin/rig.js env)"; pulumi version; pulumi config set nodes 2';

  const { stdout } = await other.exec("sh", ["-ec", plain], { ...options, cwd: projectRoot });
  const small = ["--nodes=2", "--parallel=2", "--focus=should create a standard NodeClaim$"];
  const { report } = await home.ends(0, ["run", "--stack=dev", ...small], options);

  expect(stdout).toBe("v3.277.0");
  expect(other.read(other.path("home/config/Pulumi.dev.yaml"))).toMatch(/nodes: "?2/);
  expect(new Set(report.tests.map(({ stack }) => stack)).size).toBe(2);
  expect(contentHash(join(projectRoot, "stacks"))).toBe(before);
  home.expectNothingLeft();
});
