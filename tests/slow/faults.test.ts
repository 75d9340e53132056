import { beforeEach, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { patiently } from "../live/support/fixtures.ts";
import { outcomesOf, useHome } from "../live/support/home.ts";

const home = useHome();

beforeEach(() => home.ensureUp());

async function isPaused() {
  const management = new Client(home.folder().kubeconfig("management"));
  const cluster = await management.get(kinds.cluster, "workload", "default");
  return Boolean(cluster.spec.paused);
}

const isProxied = () => home.processes().some((line) => line.includes("-proxied"));

test("the reference provider passes every race", async () => {
  const { report } = await home.ends(0, ["test", "races"]);

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(Array(14).fill("passed"));
  expect(report.violations).toEqual([]);
});

test("a focus replays one case of faults, after the tests that learn the cases", async () => {
  const name = "a deletion survives a lost reply to patch machinedeployments spec.replicas";

  const { report } = await home.ends(0, ["test", "faults", `--focus=^faults ${name}$`]);

  expect(outcomesOf(report)).toEqual({
    "a launch with no fault shows the provider's writes": "passed",
    "a deletion with no fault shows the provider's writes": "passed",
    [name]: "passed",
  });
  expect(isProxied()).toBe(false);
});

test("a failure's history has the test's faults, and none of the rig's undoing", async () => {
  const scenario = home.write(
    "faulty.test.ts",
    `import { test } from "karpenter-capi-rig/testing";
    test("fails", async ({ faults }) => {
      await faults.provider.intercept();
      await faults.machines.pauseClusterApi();
      await faults.provider.restart();
      throw new Error("on purpose");
    });`,
  );

  const { report } = await home.ends(1, ["test", scenario]);

  const faults = report.tests[0].history.filter(({ verb }) => verb === "fault");
  expect(faults.map(({ object, change }) => `${object}: ${change}`)).toEqual([
    "Cluster API: paused",
    "provider: killed",
  ]);
});

test("a provider that panicked is restarted, so the next run does not inherit its state", async () => {
  const scenario = home.write(
    "panics.test.ts",
    `import { appendFileSync } from "node:fs";
    import { test } from "karpenter-capi-rig/testing";
    test("panics", async ({ folder }) => appendFileSync(folder.log("provider"), "Observed a panic\\n"));`,
  );
  const before = home.pids();

  const { report } = await home.ends(1, ["test", scenario]);

  expect(report.violations).toMatchObject([{ invariant: "controller-crash" }]);
  expect(home.pids()).toEqual({ ...before, provider: expect.any(Number) });
  expect(home.pids().provider).not.toBe(before.provider);
});

test.each([
  ["a paused Cluster", "races", "slow launch", isPaused],
  ["a provider behind its proxies", "faults", "survives a 429", isProxied],
])("the run after a killed one undoes %s", async (_, scenario, focus, isInForce) => {
  const { child, done } = home.start(["test", scenario, `--focus=${focus}`]);
  await patiently(isInForce).toBe(true);
  child.kill("SIGKILL");
  await done;
  expect(await isInForce()).toBe(true);

  await home.ends(0, ["test", "races", "--focus=no annotations"]);

  expect(await isInForce()).toBe(false);
});

test("a spec that meets core's own race is skipped, and the provider is not blamed", async () => {
  const spec =
    "NodeClaim StandaloneNodeClaim should delete a NodeClaim from the node termination finalizer";
  const scenario = home.write(
    "late-status.test.ts",
    `import { runSpec, test } from "karpenter-capi-rig/testing";
    test("with a late status", async (context) => {
      const requests = await context.faults.provider.intercept();
      const late = requests.refuse(({ resource }) => resource === "nodeclaims/status", 500, Infinity);
      context.world.nodes.onChange((_, isGone) => isGone && late.release(), context.signal);
      await runSpec(context, "${spec}");
    });`,
  );
  const flags = [`--focus=${spec}`, "--spec-timeout=1", "--parallel=1"];

  const { report } = await home.ends(0, ["test", "core", scenario, ...flags]);

  expect(outcomesOf(report)).toEqual({ [spec]: "passed", "with a late status": "skipped" });
  expect(report.tests.at(-1).reason).toContain("a race in Karpenter core");
});
