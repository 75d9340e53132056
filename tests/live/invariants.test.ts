import { CustomObjectsApi, KubeConfig } from "@kubernetes/client-node";
import { beforeEach, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { isRunning, kinds, testLabel } from "../../engine/cluster/objects.ts";
import { lonePods, nodeClass, nodePool } from "../../engine/steps/builders.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { maxSizeAnnotation } from "../../lib/settings/shape.ts";
import { manualDeployment } from "../../lib/settings/shape.ts";
import { holdASpec, notOfNeighbours, patiently, sampleSuite } from "./support/fixtures.ts";
import { useHome } from "./support/home.ts";

// Each test breaks the world during a spec that itself passes.
const home = useHome();
const manual = { metadata: { name: manualDeployment, namespace: "default" } };
let workload, management, asProvider;

beforeEach(async () => {
  await home.ensureUp(...sampleSuite);
  workload = new Client(home.folder().kubeconfig("workload"));
  management = new Client(home.folder().kubeconfig("management"));
  asProvider = new Client(home.folder().kubeconfig("provider-management"));
});

async function violationsOf(ending) {
  const { exitCode, all, report } = await ending;
  expect(exitCode, all).toBe(1);
  expect(report.tests).toMatchObject([{ outcome: "passed" }]);
  return report.violations;
}

test("a quiet stack has no violation, and refuses other commands while it is tested", async () => {
  const { open, child } = await holdASpec(home);
  for (const command of [["test", "scale"], ["up"], ["destroy"]]) {
    const refused = await home.rig(command);
    expect([refused.exitCode, refused.all]).toEqual([
      2,
      expect.stringContaining(`being tested by process ${child.pid}`),
    ]);
  }

  const { exitCode, all, report } = await open();

  expect(exitCode, all).toBe(0);
  expect(report.violations).toEqual([]);
});

/** A NodeClaim that no provider manages, with this provider ID. */
async function plantClaim(name, providerID, labels = {}) {
  const config = new KubeConfig();
  config.loadFromFile(home.folder().kubeconfig("workload"));
  const metadata = { name, labels: { [testLabel]: "unspecified", ...labels } };
  const spec = { requirements: [], nodeClassRef: { group: "a.test", kind: "Other", name } };
  await workload.create({ ...kinds.nodeClaim, metadata, spec });
  await config.makeApiClient(CustomObjectsApi).patchClusterCustomObjectStatus({
    ...{ group: "karpenter.sh", version: "v1", plural: "nodeclaims", name },
    body: [{ op: "add", path: "/status", value: { providerID } }],
  });
}

test("unique-provider-id", async () => {
  const { open } = await holdASpec(home);

  for (const name of ["first", "second"]) await plantClaim(name, "kubemark://one");

  expect(await violationsOf(open())).toMatchObject([
    {
      invariant: "unique-provider-id",
      message: "NodeClaims first and second share the provider ID kubemark://one.",
    },
  ]);
});

test("neighbour-touched, max-size, nodeclaim-mismatch, machine-leaked and node-orphaned", async () => {
  const { open } = await holdASpec(home);

  await asProvider.patch(kinds.machineDeployment, manual, {
    metadata: { annotations: { [maxSizeAnnotation]: "1" } },
    spec: { replicas: 2 },
  });
  await patiently(() => workload.list(kinds.node)).toHaveLength(2);
  const providerId = async () =>
    (await management.list(kinds.machine, notOfNeighbours))[0].spec.providerID;
  await patiently(providerId).toBeDefined();
  await plantClaim("astray", await providerId(), { "topology.kubernetes.io/zone": "zone-z" });
  await workload.create({ ...kinds.node, metadata: { name: "orphan" } });

  const violations = await violationsOf(open());
  const isOfNeighbour = ({ invariant }) => invariant === "neighbour-touched";
  expect(violations.filter(isOfNeighbour)).toMatchObject([{ cause: "scaled-non-member" }]);
  expect(violations.filter((each) => !isOfNeighbour(each))).toMatchObject([
    { invariant: "max-size", message: expect.stringContaining("has 2 replicas") },
    { invariant: "nodeclaim-mismatch", message: expect.stringContaining("zone=zone-z") },
    ...Array(2).fill({ invariant: "machine-leaked", message: expect.stringContaining("manual-") }),
    { invariant: "node-orphaned", message: expect.stringContaining("Node orphan") },
  ]);
  expect(await management.list(kinds.machine, notOfNeighbours)).toEqual([]);
});

test("slow-to-settle", async () => {
  const { open, child } = await holdASpec(home);
  let output = "";
  child.stdout.on("data", (chunk) => (output += chunk));
  await plantClaim("slow", "kubemark://none");
  const hold = (finalizers) =>
    workload.patch(kinds.nodeClaim, { metadata: { name: "slow" } }, { metadata: { finalizers } });
  await hold(["a.test/hold"]);

  const ending = open();
  await patiently(() => output).toContain("Violation of slow-to-settle");
  await hold([]);

  expect(await violationsOf(ending)).toMatchObject([{ invariant: "slow-to-settle" }]);
});

test("machine-lost", async () => {
  const { open } = await holdASpec(home);
  const pool = nodePool("lost");
  for (const object of [nodeClass("lost"), pool, lonePods("lost", 1)])
    await workload.create(object);
  await patiently(async () => (await workload.list(kinds.pod)).some(isRunning)).toBe(true);
  const [machine] = await management.list(kinds.machine, notOfNeighbours);

  await asProvider.delete(kinds.machine, machine);
  await patiently(() => workload.get(kinds.node, machine.metadata.name)).toBeUndefined();

  expect(await violationsOf(open())).toContainEqual(
    expect.objectContaining({
      invariant: "machine-lost",
      cause: "deleted-live-machine",
      message: expect.stringContaining(machine.metadata.name),
    }),
  );
});

test("controller-crash ends the spec at once, and up starts the provider again", async () => {
  const { done } = await holdASpec(home);

  process.kill(new Daemons(home.folder()).running("provider").pid, "SIGKILL");

  const { exitCode, report } = await done;
  expect(exitCode).toBe(1);
  expect(report.violations).toMatchObject([{ invariant: "controller-crash" }]);
  expect(report.tests[0].reason).toContain("provider exited");
  expect((await home.rig(["status"])).stdout).toMatch(/provider +NOT RUNNING/);
  await home.ends(0, ["up"]);
  await home.succeeds(["status"]);
});
