import { existsSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { startTime } from "../../lib/host/process-table.ts";
import { Client } from "../e2e/support/client.ts";
import { lonePods, nodeClass, nodePool } from "../e2e/support/defaults.ts";
import { hasCondition, isRunning, kinds } from "../e2e/support/objects.ts";
import { patiently } from "./support/fixtures.ts";
import { useHome } from "./support/home.ts";

// One stack's misfortunes, in order.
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

beforeAll(async () => {
  await home.ends(0, ["up", "--until=karpenter"]);
  for (const name of ["management", "workload"])
    clients[name] = new Client(home.folder().kubeconfig(name));
});

test("up during a scale-out leaves the replicas alone", async () => {
  const pool = nodePool("out", { consolidateAfter: "Never" });
  for (const object of [nodeClass("out"), pool, lonePods("out", 3)])
    await clients.workload.create(object);
  await patiently(machines).not.toEqual([]);
  const early = await machines();
  // This update writes every MachineDeployment.
  const { shapes } = JSON.parse(home.read(home.folder().description)).settings;
  home.configure({ shapes: shapes.map((shape) => ({ ...shape, max: 99 })), until: "karpenter" });

  const { all } = await home.ends(0, ["up"]);

  expect(all).toMatch(/MachineDeployment default\/c02-a updated/);
  await patiently(running).toBe(3);
  expect(await machines()).toEqual(expect.arrayContaining(early));
});

test.each([
  ["an etcd", () => ["management-etcd"]],
  ["every daemon, as in a reboot", () => daemons.names()],
])("after the death of %s, status says so and up heals the stack", async (_, victims) => {
  const before = [await machines(), await uidsOf("workload", kinds.nodeClaim)];
  const names = victims();
  await kill(names);

  const status = await home.rig(["status"]);
  expect(status.exitCode).toBe(3);
  expect(status.stdout.match(/\S+(?= +NOT RUNNING)/g).sort()).toEqual(names.sort());
  await home.ends(0, ["up"]);

  await home.succeeds(["status"]);
  expect([await machines(), await uidsOf("workload", kinds.nodeClaim)]).toEqual(before);
});

test("the healed stack launches nodes", async () => {
  const deployment = lonePods("out", 4);
  await clients.workload.patch(kinds.deployment, deployment, { spec: deployment.spec });

  await patiently(running).toBe(4);
  const nodes = await clients.workload.list(kinds.node);
  expect(nodes.filter((node) => hasCondition(node, "Ready"))).toHaveLength(4);
});

test("gc leaves alone a stack of which anything runs", async () => {
  await kill(["provider", "workload-apiserver", "management-apiserver"]);

  expect(await home.succeeds(["gc"])).toBe("Nothing to remove.");
  expect(existsSync(home.folder().description)).toBe(true);
});

test("destroy works with live NodeClaims, a dead provider and dead API servers", async () => {
  await home.succeeds(["destroy"]);

  home.expectNothingLeft();
});
