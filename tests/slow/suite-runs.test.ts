import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { Client } from "../../engine/cluster/client.ts";
import { nodeClass, nodePool } from "../../engine/steps/builders.ts";
import { namesIn } from "../../lib/host/files.ts";
import { portsOf } from "../../lib/host/ports.ts";
import { projectRoot } from "../../lib/paths.ts";
import { takeSnapshot } from "../../lib/stack/clone.ts";
import { readDescription } from "../../lib/stack/description.ts";
import { holdASpec, patiently, sampleSuite } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();

beforeAll(() => home.ensureUp(...sampleSuite, "--focus=passes"));

test("Ctrl-C stops a spec, and the report says so", async () => {
  const { child, done } = await holdASpec(home);

  child.kill("SIGINT");

  expect(await done).toMatchObject({ exitCode: 3, report: { error: "Interrupted by SIGINT." } });
});

test("a scenario and a spec run under plain vitest", async () => {
  const args = ["vitest", "run", "--project=e2e", "standalone-nodeclaim", "core"];

  const { exitCode, all } = await home.exec("npx", args, { cwd: projectRoot });

  expect(exitCode, all).toBe(0);
  expect(stripVTControlCharacters(all)).toMatch(/Tests +2 passed/);
});

/** All that tells a stack's programs where to connect. */
async function addressesOf(folder) {
  const { declarations, objects } = await takeSnapshot(readDescription(folder));
  const kubeconfigs = namesIn(folder.path).filter((name) => name.endsWith(".kubeconfig"));
  const texts = [
    JSON.stringify(declarations),
    ...Object.values(objects).flatMap((each) => each.map(({ value }) => atob(value))),
    ...kubeconfigs.map((name) => home.read(join(folder.path, name))),
  ];
  return new Set(texts.join().match(/(?<=127\.0\.0\.1:|port=)\d+/g));
}

test("--parallel spreads specs over clones of the stack, and removes those", async () => {
  const before = home.processes().length;
  const byHand = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "by-hand", namespace: "default" },
  };
  await new Client(home.folder().kubeconfig("workload")).create(byHand);
  const { open, waiting } = await holdASpec(
    home,
    "--suite=regression",
    "--repeat=2",
    "--parallel=2",
  );
  await patiently(waiting).toBe(2);
  const [worker] = home.folder().workerStacks();
  expect(await addressesOf(worker)).toEqual(new Set(portsOf(worker.path)));
  expect(
    await new Client(worker.kubeconfig("workload")).get(byHand, "by-hand", "default"),
  ).toBeDefined();

  const { exitCode, all, report } = await open();

  expect(exitCode, all).toBe(0);
  expect(new Set(report.tests.map(({ stack }) => stack))).toEqual(new Set(["dev", "worker-1"]));
  expect(home.processes()).toHaveLength(before);
});

function ownCluster() {
  const pool = nodePool("default");
  return [
    ...["test", "core", "--kubeconfig", home.folder().kubeconfig("workload")],
    ...["--default-nodeclass", home.write("class.yaml", stringify(nodeClass("default")))],
    ...["--default-nodepool", home.write("pool.yaml", stringify(pool))],
  ];
}

test("core runs against a cluster that the user already has", async () => {
  const management = ["--management-kubeconfig", home.folder().kubeconfig("management")];
  const focus = "--focus=should create a standard NodeClaim$";

  const { report } = await home.ends(0, [...ownCluster(), ...management, focus]);

  expect(report.tests[0].samples).toContainEqual([expect.any(Number), 0, 1, 1, 1]);
});
