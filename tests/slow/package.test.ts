import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { projectName, projectRoot } from "../../lib/paths.ts";
import { buildMutants } from "../../scripts/build-mutants.ts";
import { reportIn, useHome } from "../live/support/home.ts";

const home = useHome();
const project = home.path("my project (é) #1");
const installed = join(project, "node_modules", projectName);
const tsc = join(projectRoot, "node_modules", ".bin", "tsc");
const strictly = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];

async function succeeds(file, args, options) {
  const { exitCode, all, stdout } = await home.exec(file, args, { cwd: project, ...options });
  expect(exitCode, all).toBe(0);
  return stdout;
}

async function install(folder, source) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"type": "module", "private": true}');
  // With the checkout's versions, npm's cache has all that is needed, and CI has no network here.
  cpSync(join(projectRoot, "package-lock.json"), join(folder, "package-lock.json"));
  const quietly = ["--no-audit", "--no-fund", "--prefer-offline"];
  // Pulumi's SDKs have install scripts that fetch a plugin.
  const env = { PULUMI_HOME: home.path("users-pulumi") };
  await succeeds("npm", ["install", ...quietly, source], { cwd: folder, env });
}

let tarball;

beforeAll(async () => {
  const pack = ["pack", "--silent", "--pack-destination", home.path()];
  tarball = (await succeeds("npm", pack, { cwd: projectRoot })).split("\n").at(-1);
  await install(project, home.path(tarball));
});

test("installed, it does the main job and writes nothing into node_modules", async () => {
  const before = home.write("before", "");
  const small = ["--nodes=2", "--focus=should create a standard NodeClaim$"];

  await succeeds("npx", [projectName, "run", "--stack=dev", ...small]);

  expect(reportIn(join(project, "out", "dev"))).toMatchObject({
    verdict: "pass",
    tests: Array(4).fill({ outcome: "passed" }),
  });
  expect(await succeeds("find", ["node_modules", "-newer", before])).toBe("");
  home.expectNothingLeft();
});

describe("the example scenarios, copied into a project", () => {
  // Vite cannot work in a folder that has a # in its name.
  const cwd = home.path("provider's repository");
  const npx = (args, env) => succeeds("npx", args, { cwd, env });

  beforeAll(async () => {
    await install(cwd, home.path(tarball));
    cpSync(join(installed, "examples", "scenario"), join(cwd, "e2e"), { recursive: true });
  });
  afterAll(() => npx([projectName, "destroy", "--remove"]));

  test("type-check, and pass under the rig and under plain vitest", async () => {
    const files = ["gpu", "restart", "rollout"].map((name) => `e2e/${name}.test.ts`);
    await succeeds(tsc, [...strictly, ...files], { cwd });

    await npx([projectName, "up", "--tests=e2e"]);

    expect(reportIn(join(cwd, "out", "dev")).tests).toMatchObject(
      files.map((file) => ({ scenario: basename(file), outcome: "passed" })),
    );
    const env = { NO_COLOR: "1" };
    expect(await npx(["vitest", "run", "e2e"], env)).toMatch(/Tests +3 passed \(3/);
  });

  test.each([
    ["gpu", "offers-no-gpu"],
    ["restart", "cannot-resume"],
    ["rollout", "deletion-hangs"],
  ])("%s is red on the mutant %s", async (example, mutant) => {
    const { flags } = await buildMutants(home.path());
    const own = [`--provider-arg=--mutant=${mutant}`, `--tests=e2e/${example}.test.ts`];

    const run = [projectName, "run", ...flags, ...own];
    const { exitCode, all } = await home.exec("npx", run, { cwd });

    expect(exitCode, all).toBe(1);
    expect(all).toContain(`failed ${example}.test.ts`);
  });
});

test("installed from git, it has its types and runs a spec", async () => {
  const options = { cwd: home.path("from-git") };
  await install(options.cwd, `git+${pathToFileURL(projectRoot)}`);

  const small = ["--tests=core", "--focus=consolidateAfter is negative"];
  await succeeds("npx", [projectName, "run", ...small], options);

  const types = join(options.cwd, "node_modules", projectName, "types/components/index.d.ts");
  expect(existsSync(types)).toBe(true);
});

test("the example type-checks, and tests its own stack on a backend and a passphrase of the user's", async () => {
  cpSync(join(installed, "examples", "platform"), project, { recursive: true });
  await succeeds(tsc, [...strictly, "index.ts"]);
  mkdirSync(home.path("backend"));
  const pulumi = (command) =>
    succeeds("sh", [
      "-ec",
      `eval "$(npx ${projectName} env)"; unset PULUMI_OPTION_CONFIG_FILE PULUMI_CONFIG_PASSPHRASE_FILE
      export PULUMI_BACKEND_URL=${pathToFileURL(home.path("backend"))} PULUMI_CONFIG_PASSPHRASE=mine
      ${command}`,
    ]);

  await pulumi("pulumi stack init dev; pulumi up --yes --skip-preview");

  const { kubeconfig, managementKubeconfig } = JSON.parse(await pulumi("pulumi stack output -j"));
  const namespace = { apiVersion: "v1", kind: "Namespace" };
  expect(await new Client(kubeconfig).get(namespace, "team")).toBeDefined();
  const deployments = await new Client(managementKubeconfig).list(kinds.machineDeployment);
  expect(
    deployments.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).sort(),
  ).toEqual(["a-neighbour/small", "default/0-neighbour", "default/manual", "default/small"]);
  expect(reportIn(join(project, "out", "dev"))).toMatchObject({
    verdict: "pass",
    stack: "rig-example-dev",
    tests: [{ outcome: "passed" }, { outcome: "skipped" }, { outcome: "skipped" }],
  });
  expect(existsSync(home.path("backend/.pulumi/stacks/rig-example/dev.json"))).toBe(true);
  await pulumi("pulumi destroy --yes --skip-preview");
  home.expectNothingLeft();
});
