import {
  catalogueCluster,
  CheckFailed,
  type Condition,
  count,
  countsAre,
  createNodePool,
  describeCounts,
  expectSignOfLife,
  FatalError,
  hasCondition,
  holdFor,
  isRunning,
  kinds,
  type LogTail,
  lonePods,
  machineCounts,
  manualDeployment,
  type Pod,
  providerLog,
  secondsSince,
  setReplicas,
  startMeter,
  test,
  type TestContext,
  Timeline,
  TimeoutError,
  waitFor,
  workerName,
  type World,
} from "../../engine/testing.ts";

const deployment = lonePods("scale", 0);
const holdSeconds = 5;
/** With this many nodes or fewer, the scale-in is nearly all Karpenter's own fixed waits. */
const fewNodes = 20;
/** The share of the pods that exists after each burst. */
const bursts = [0.1, 0.8, 1];

test("a MachineDeployment scales up and down by hand", byHand, { subject: "platform" });
test("pending pods drive Karpenter out, half-way back, and to zero", outAndIn);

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
  const step = stepOf(context);
  const hold = { seconds: holdSeconds, signal };
  const log = providerLog(context);
  await createNodePool(context, "scale", {
    consolidationPolicy: "WhenEmpty",
    consolidateAfter: "0s",
  });

  const meter = startMeter(stack.settings.runtime === "process" ? context.folder : undefined);
  const timeline = new Timeline(world, signal);
  await createInBursts(context, log);
  await waitFor(`${nodes} Running pods`, () => podsRunning(world, nodes), step);
  const outSeconds = secondsSince(timeline.start);
  const usage = meter();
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
  const halfSeconds = secondsSince(halfStart);
  await holdFor("the other nodes to stay", othersUntouched, hold);

  const inStart = Date.now();
  await scaleTo(world, 0);
  await waitFor("every node to go", () => countsAre(world, machineCounts(0, false)), step);
  observations.scale = {
    nodes,
    outSeconds,
    halfSeconds,
    inSeconds: secondsSince(inStart),
    usage,
    perNode: timeline.perNode(),
  };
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
