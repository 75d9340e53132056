import {
  badInput,
  catalogueCluster,
  expectSignOfLife,
  FatalError,
  type LogTail,
  providerLog,
  type ScaleResult,
  secondsSince,
  startMeter,
  Timeline,
  workerName,
} from "../../engine/built-in.ts";
import {
  answerTo,
  CheckFailed,
  type Condition,
  count,
  countsAre,
  createNodePool,
  describeCounts,
  expect,
  hasCondition,
  holdFor,
  instanceType,
  isRunning,
  kinds,
  labelOf,
  launchStandalone,
  lonePods,
  machineCounts,
  manualDeployment,
  needShape,
  nodesUnder,
  oneOf,
  type Pod,
  setReplicas,
  test,
  type TestContext,
  TimeoutError,
  usableShapes,
  waitFor,
  type World,
} from "../../engine/testing.ts";
import { watchForDrift } from "./shared/rest.ts";

const deployment = lonePods("scale", 0);
const holdSeconds = 5;
/** With this many nodes or fewer, the scale-in is nearly all Karpenter's own fixed waits. */
const fewNodes = 20;
/** Each node of such a shape is launched by itself, so a larger maximum would take long. */
const smallMaximum = 5;
/** The share of the pods that exists after each burst. */
const bursts = [0.1, 0.8, 1];

test("a MachineDeployment scales up and down by hand", byHand, { subject: "platform" });
test("pending pods drive Karpenter out, half-way back, and to zero", (context) => {
  const expectNoDrift = watchForDrift(context);
  return outAndIn(context).catch((error: unknown) => {
    // Nodes that are replaced for no reason fail whichever check comes next.
    if (error instanceof CheckFailed) expectNoDrift();
    throw error;
  });
});
test("a shape grows to its maximum and no further, and goes without harming another", toMaximum, {
  seconds: 45,
  feature: "maximum-size",
});

async function byHand({ world, stack, signal }: TestContext): Promise<void> {
  const { clusterClass } = stack.settings;
  const manual = clusterClass ? workerName(catalogueCluster, manualDeployment) : manualDeployment;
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
        throw error instanceof TimeoutError ? new FatalError(error.message) : error;
      },
    );
  }
}

function stepOf({ stack, signal }: TestContext): { seconds: number; signal: AbortSignal } {
  return { seconds: 60 + 3 * stack.settings.nodes, signal };
}

async function outAndIn(context: TestContext): Promise<void> {
  const { world, stack, invariants, observations, signal } = context;
  const { nodes } = stack.settings;
  const room = usableShapes(context).reduce((sum, { max }) => sum + max, 0);
  if (room < nodes)
    throw badInput(
      `nodes is ${nodes}: the shapes that the NodePool allows have room for ${room}. Lower it.`,
    );
  const step = stepOf(context);
  const hold = { seconds: holdSeconds, signal };
  const log = providerLog(context);
  await createNodePool(context, "scale", {
    disruption: { consolidationPolicy: "WhenEmpty", consolidateAfter: "0s" },
  });

  const meter = startMeter(stack.settings.runtime === "process" ? context.folder : undefined);
  const timeline = new Timeline(world, signal);
  await createInBursts(context, log);
  await waitFor(`${nodes} Running pods`, () => podsRunning(world, nodes), step);
  const outSeconds = secondsSince(timeline.start);
  const scale: ScaleResult = {
    nodes,
    outSeconds,
    usage: meter(),
    perNode: timeline.perNode(),
  };
  // Recorded now, so that a failed scale-in does not lose it.
  observations.scale = scale;
  if (nodes <= fewNodes) context.shareHost();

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
    if (harm !== true) throw new CheckFailed(`Removing half of the nodes harmed another: ${harm}`);
    return count(world).Nodes <= staying.length || describeCounts(count(world));
  };
  await waitFor(`${leaving.length} empty nodes to go`, halfLeft, step);
  await invariants.countsSettle("at half scale", machineCounts(staying.length, true), {
    seconds: 60,
    signal,
  });
  scale.halfSeconds = secondsSince(halfStart);
  await holdFor("the other nodes to stay", othersUntouched, hold);

  const inStart = Date.now();
  await scaleTo(world, 0);
  await waitFor("every node to go", () => countsAre(world, machineCounts(0, false)), step);
  scale.inSeconds = secondsSince(inStart);
  scale.perNode = timeline.perNode();
}

/** One node at a time, so that a provider's races in a burst do not hide what it gets wrong without one. */
async function toMaximum(context: TestContext): Promise<void> {
  const { world, invariants, signal } = context;
  const { name, max } = needShape(
    context,
    `no min and a max of ${smallMaximum} or less`,
    (shape) => !shape.min && shape.max <= smallMaximum,
  );
  const hold = { seconds: holdSeconds, signal };
  await launchStandalone(context, "bystander");
  const [bystander] = world.nodes.list();
  if (labelOf(bystander, instanceType) === name)
    context.skip(`It needs another shape that the provider prefers to ${name}.`);

  await createNodePool(context, "limited", { requirements: [oneOf(instanceType, name)] });
  await world.workload.create(lonePods("scale", 0, { nodeSelector: { [instanceType]: name } }));
  for (let pods = 1; pods <= max; pods++) {
    await scaleTo(world, pods);
    await nodesUnder(context, pods);
  }
  await answerTo(context, () => scaleTo(world, max + 1));
  const isAtMaximum = (): true | string => count(world).Machines === max + 1 || describe(world);
  await holdFor(`${name} to stay at its maximum of ${max}`, isAtMaximum, hold);

  await scaleTo(world, 0);
  await world.workload.delete(kinds.nodePool, { metadata: { name: "limited" } });
  await invariants.countsSettle("after its NodePool was deleted", machineCounts(1, true), {
    seconds: 90,
    signal,
  });
  const left = world.nodes.list().map(({ metadata }) => metadata.name);
  expect(left, "the Nodes that are left").toEqual([bystander?.metadata.name]);
}

/** Each burst starts as soon as the last has a NodeClaim, so that their launches overlap. */
async function createInBursts(context: TestContext, log?: LogTail): Promise<void> {
  const { world, stack, signal } = context;
  await world.workload.create(deployment);
  let created = 0;
  for (const total of new Set(bursts.map((share) => Math.ceil(share * stack.settings.nodes)))) {
    const before = created;
    await scaleTo(world, (created = total));
    const claimed = (): true | string => count(world).NodeClaims > before || describe(world);
    if (before === 0) await expectSignOfLife("a first NodeClaim", claimed, log, signal);
    else await waitFor(`more than ${before} NodeClaims`, claimed, stepOf(context));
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
