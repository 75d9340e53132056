import type { LogTail } from "../../lib/host/logs.ts";
import { startMeter } from "../../lib/host/usage.ts";
import { workerName } from "../../lib/kubernetes/topology.ts";
import { catalogueCluster, manualDeployment } from "../../lib/settings/shape.ts";
import { type Condition, holdFor, secondsSince, TimeoutError, waitFor } from "../../lib/wait.ts";
import { Fatal } from "./support/controllers.ts";
import { lonePods } from "./support/defaults.ts";
import { hasCondition, isRunning, kinds, type Pod } from "./support/objects.ts";
import { expectSignOfLife, providerLog } from "./support/preflight.ts";
import { createNodePool, needProvider } from "./support/provisioning.ts";
import { stack } from "./support/run.ts";
import type { Scene } from "./support/scene.ts";
import { test } from "./support/test.ts";
import { Timeline } from "./support/timeline.ts";
import {
  count,
  countsAre,
  describeCounts,
  machineCounts,
  setReplicas,
  type World,
} from "./support/world.ts";

const { nodes, clusterClass } = stack.settings;
const manual = clusterClass ? workerName(catalogueCluster, manualDeployment) : manualDeployment;
const stepSeconds = 60 + 3 * nodes;
const deployment = lonePods("scale", 0);
const holdSeconds = 5;
/** Up to here, the way back is nearly all Karpenter's own fixed waits. */
const fewNodes = 20;
/** The share of the pods that exists after each burst. */
const bursts = [0.1, 0.8, 1];

test("a MachineDeployment scales up and down by hand", async ({ world, signal }) => {
  for (const replicas of [2, 1, 0]) {
    await setReplicas(world, manual, replicas);
    const settled = (): true | string => {
      const unready = world.nodes.list().find((node) => !hasCondition(node, "Ready"));
      return unready
        ? `${unready.metadata.name} is not Ready`
        : countsAre(world, machineCounts(replicas, false));
    };
    await waitFor(`${replicas} Ready Nodes`, settled, { seconds: 60, signal }).catch(
      (error: unknown) => {
        // No provider has a part in this, and no other test can pass without it.
        throw error instanceof TimeoutError ? new Fatal(error.message, "stack") : error;
      },
    );
  }
});

test("pending pods drive Karpenter out, half-way back, and to zero", outAndBack, {
  sharesHost: true,
  seconds: 90 + nodes,
});

async function outAndBack(scene: Scene): Promise<void> {
  const { world, invariants, findings, signal } = scene;
  needProvider(scene);
  const step = { seconds: stepSeconds, signal };
  const hold = { seconds: holdSeconds, signal };
  const log = providerLog(scene);
  await createNodePool(scene, "scale", {
    consolidationPolicy: "WhenEmpty",
    consolidateAfter: "0s",
  });

  const meter = startMeter(stack.settings.runtime === "process" ? scene.folder : undefined);
  const timeline = new Timeline(world, signal);
  await createInBursts(scene, log);
  await waitFor(`${nodes} Running pods`, () => podsRunning(world, nodes), step);
  const outSeconds = secondsSince(timeline.start);
  const usage = meter();
  if (nodes <= fewNodes) scene.shareHost();

  const pods = world.pods.list().filter(isRunning);
  await invariants.countsSettle("at full scale", machineCounts(nodes, true), {
    seconds: 60,
    signal,
  });

  const leaving = pods.filter((_, index) => index % 2 === 1);
  const staying = pods.filter((_, index) => index % 2 === 0);
  const othersUntouched = untouched(world, staying);
  const goFirst = { annotations: { "controller.kubernetes.io/pod-deletion-cost": "-1" } };
  await Promise.all(
    leaving.map((pod) => world.workload.patch(kinds.pod, pod, { metadata: goFirst })),
  );
  await holdFor("every node to stay", untouched(world, pods), hold);
  const halfStart = Date.now();
  await scaleTo(world, staying.length);
  const halfLeft = async (): Promise<true | string> => {
    const harm = await othersUntouched();
    if (harm !== true) throw new Error(`Removing half of the nodes harmed another: ${harm}`);
    return count(world).Nodes <= staying.length || describeCounts(count(world));
  };
  await waitFor(`${leaving.length} empty nodes to go`, halfLeft, step);
  await invariants.countsSettle("at half scale", machineCounts(staying.length, true), {
    seconds: 60,
    signal,
  });
  const halfSeconds = secondsSince(halfStart);
  await holdFor("the other nodes to stay", othersUntouched, hold);

  const inStart = Date.now();
  await scaleTo(world, 0);
  await waitFor("every node to go", () => countsAre(world, machineCounts(0, false)), step);
  findings.scale = {
    nodes,
    outSeconds,
    halfSeconds,
    inSeconds: secondsSince(inStart),
    usage,
    perNode: timeline.perNode(),
  };
}

/** Each burst starts as soon as the last has a NodeClaim, so that their launches overlap. */
async function createInBursts({ world, signal }: Scene, log?: LogTail): Promise<void> {
  await world.workload.create(deployment);
  let created = 0;
  for (const total of new Set(bursts.map((share) => Math.ceil(share * nodes)))) {
    const before = created;
    await scaleTo(world, (created = total));
    const claimed = (): true | string => count(world).NodeClaims > before || describe(world);
    if (before === 0) await expectSignOfLife("a first NodeClaim", claimed, log, signal);
    else await waitFor(`more than ${before} NodeClaims`, claimed, { seconds: stepSeconds, signal });
  }
}

function podsRunning(world: World, expected: number): true | string {
  return world.pods.list().filter(isRunning).length === expected || describe(world);
}

function describe(world: World): string {
  const pods = world.pods.list();
  const failed = pods.find(({ status }) => status?.phase === "Failed");
  const why = failed ? `. Pod ${failed.metadata.name} failed: ${failed.status?.message}` : "";
  return `${pods.filter(isRunning).length} Running pods, ${describeCounts(count(world))}${why}`;
}

/** Whether each of these pods still runs, on a Node and a Machine that nothing is removing. */
function untouched(world: World, pods: Pod[]): Condition {
  return () => {
    const running = new Set(
      world.pods
        .list()
        .filter(isRunning)
        .map(({ metadata }) => metadata.uid),
    );
    const [liveNodes, liveMachines] = [world.nodes.list(), world.machines.list()].map(
      (objects) =>
        new Set(
          objects
            .filter(({ metadata }) => !metadata.deletionTimestamp)
            .map(({ metadata }) => metadata.name),
        ),
    );
    for (const {
      metadata,
      spec: { nodeName = "" },
    } of pods) {
      if (!liveMachines?.has(nodeName))
        return `Machine ${nodeName} is being removed under pod ${metadata.name}`;
      if (!liveNodes?.has(nodeName))
        return `Node ${nodeName} is being removed under pod ${metadata.name}`;
      if (!running.has(metadata.uid)) return `pod ${metadata.name} no longer runs on ${nodeName}`;
    }
    return true;
  };
}

function scaleTo(world: World, replicas: number): Promise<void> {
  return world.workload.patch(kinds.deployment, deployment, { spec: { replicas } });
}
