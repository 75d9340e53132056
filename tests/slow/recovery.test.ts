import { existsSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { hasCondition, isRunning, kinds } from "../../engine/cluster/objects.ts";
import { lonePods, nodeClass, nodePool } from "../../engine/steps/builders.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { startTime } from "../../lib/host/process-table.ts";
import { patiently } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const daemons = new Daemons(home.folder());
const clients = {};

const uidsOf = async (cluster, kind) =>
  (await clients[cluster].list(kind)).map(({ metadata }) => metadata.uid).sort();
const machines = () => uidsOf("management", kinds.machine);
const running = async () => (await clients.workload.list(kinds.pod)).filter(isRunning).length;

async function kill(names) {
  const pids = names.map((name) => daemons.running(name).pid);
  for (const pid of pids) process.kill(-pid, "SIGKILL");
  await patiently(() => pids.filter(startTime)).toEqual([]);
}

/** Asks for this many more pods, each on a node of its own, and returns how many there are to be. */
async function addPods(more) {
  const { workload } = clients;
  if (!(await workload.get(kinds.nodePool, "out"))) {
    const pool = nodePool("out");
    for (const object of [nodeClass("out"), pool, lonePods("out", 0)])
      await workload.create(object);
  }
  const deployment = await workload.get(kinds.deployment, "out", "default");
  const replicas = deployment.spec.replicas + more;
  await workload.patch(kinds.deployment, deployment, { spec: { replicas } });
  return replicas;
}

async function launchOneMore() {
  const pods = await addPods(1);
  await patiently(running).toBe(pods);
  const nodes = await clients.workload.list(kinds.node);
  expect(nodes.filter((node) => hasCondition(node, "Ready"))).toHaveLength(pods);
}

beforeEach(async () => {
  await home.ensureUp();
  for (const name of ["management", "workload"])
    clients[name] = new Client(home.folder().kubeconfig(name));
});

test("up during a scale-out leaves the replicas alone", async () => {
  const before = await machines();
  const pods = await addPods(3);
  await patiently(machines).not.toEqual(before);
  const early = await machines();
  // This update writes every MachineDeployment.
  const { shapes } = JSON.parse(home.read(home.folder().description)).settings;
  home.configure({ shapes: shapes.map((shape) => ({ ...shape, max: 99 })), until: "karpenter" });

  const { all } = await home.ends(0, ["up", "--verbose"]);

  expect(all).toMatch(/MachineDeployment default\/c02-a updated/);
  await patiently(running).toBe(pods);
  expect(await machines()).toEqual(expect.arrayContaining(early));
});

test.each([
  ["an etcd", () => ["management-etcd"]],
  ["every daemon, as in a reboot", () => daemons.names()],
])("after the death of %s, status says so and up heals the stack", async (_, victims) => {
  await launchOneMore();
  const before = [await machines(), await uidsOf("workload", kinds.nodeClaim)];
  const names = victims();
  await kill(names);

  const status = await home.rig(["status"]);
  expect(status.exitCode).toBe(3);
  expect(status.stdout.match(/\S+(?= +NOT RUNNING)/g).sort()).toEqual(names.sort());
  await home.ends(0, ["up"]);

  await home.succeeds(["status"]);
  expect([await machines(), await uidsOf("workload", kinds.nodeClaim)]).toEqual(before);
  await launchOneMore();
});

test("with live NodeClaims and dead API servers, gc spares the stack and destroy removes it", async () => {
  await launchOneMore();
  await kill(["provider", "workload-apiserver", "management-apiserver"]);

  expect(await home.succeeds(["gc"])).toBe("Nothing to remove.");
  expect(existsSync(home.folder().description)).toBe(true);
  await home.succeeds(["destroy"]);

  home.expectNothingLeft();
});
