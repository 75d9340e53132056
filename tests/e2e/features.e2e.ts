import { causedBy, startedControllers } from "../../engine/built-in.ts";
import {
  allow,
  answerTo,
  arch,
  capacityPrefix,
  capacityType,
  CheckFailed,
  Claims,
  count,
  createNodePool,
  deployment,
  describeCounts,
  expect,
  holdFor,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  Management,
  type Needs,
  type Node,
  type NodePoolOptions,
  nodesUnder,
  oneOf,
  plainShape,
  type PodOptions,
  refusalOf,
  restsWith,
  type Shape,
  test,
  type TestContext,
  type TestOptions,
  usableShapes,
  waitFor,
  zone,
} from "../../engine/testing.ts";
import { consolidateLater, consolidateNow, replacesUnderusedNode } from "./shared/consolidation.ts";
import { overlayChangesTheChoice, overlayNeeds } from "./shared/overlays.ts";
import { missesPrices } from "./shared/prices.ts";

const pool = { metadata: { name: "feature" } };
const pods = lonePods("feature", 1);

function feature(
  name: TestOptions["feature"],
  behaviour: string,
  seconds: number,
  body: (context: TestContext) => Promise<unknown>,
  needs?: Needs,
): void {
  const options = { feature: name, seconds, needs, resetsOnFailure: true };
  test(behaviour, async (context) => void (await body(context)), options);
}

feature("launch", "a pending pod gets a node", 10, async (context) => {
  await nodeFor(context);
  await restsWith(context, 1);
});

feature(
  "cheapest-shape",
  "of the shapes that fit, the cheapest is launched",
  10,
  async (context) => {
    const management = new Management(context);
    // Neither the names, the sizes nor the ages are in the order of the prices.
    const shapes = [
      await management.addShape({ name: "a-too-small", cpu: 1, price: 0.01 }),
      await management.addShape({ name: "b-dear", cpu: 4, price: 0.9 }),
      await management.addShape({ name: "c-cheap", cpu: 8, price: 0.1 }),
      await management.addShape({ name: "d-dear", cpu: 16, price: 0.8 }),
    ];

    const node = await nodeFor(context, only(...shapes), { cpu: "2" });

    const shape = labelOf(node, instanceType);
    const failure = new CheckFailed(`The shape launched: expected '${shape}' to be 'c-cheap'.`);
    if (shape?.endsWith("-dear")) missesPrices(context, causedBy("dearer-shape-launched", failure));
    if (shape !== "c-cheap") throw failure;
  },
);

feature("zones", "pods that spread over zones get a node in each", 15, async (context) => {
  const zones = [...new Set(usableShapes(context).map((shape) => shape.zone))].slice(0, 3);
  if (zones.length < 2) context.skip("It needs shapes in two zones.");
  const spread = {
    topologyKey: zone,
    maxSkew: 1,
    whenUnsatisfiable: "DoNotSchedule",
    minDomains: zones.length,
    labelSelector: { matchLabels: { app: "spread" } },
  };
  await createNodePool(context, pool.metadata.name, { requirements: [oneOf(zone, ...zones)] });

  const spec = { topologySpreadConstraints: [spread] };
  await context.world.workload.create(deployment("spread", zones.length, { spec }));

  const nodes = await nodesUnder(context, zones.length);
  expect(nodes.map((node) => labelOf(node, zone)).sort(), "the pods' zones").toEqual(zones.sort());
});

feature("arm64", "a pod that asks for arm64 gets such a node", 10, async (context) => {
  const requirements = [oneOf(arch, "amd64", "arm64")];
  if (!usableShapes(context, requirements).some((shape) => shape.arch === "arm64"))
    context.skip("It needs a shape with arch: arm64.");

  await nodeFor(context, { requirements }, { nodeSelector: { [arch]: "arm64" } });
});

feature("spot", "a pod that asks for spot gets such a node", 10, async (context) => {
  const requirements = [oneOf(capacityType, "spot", "on-demand")];
  const spot = usableShapes(context, requirements).filter((shape) => shape.capacityType === "spot");
  if (spot.length === 0) context.skip("It needs a shape with capacityType: spot.");
  await createNodePool(context, pool.metadata.name, { requirements });

  const nodeSelector = { [capacityType]: "spot" };
  const refusal = await refusalOf(context, lonePods("spot", 1, { nodeSelector }));
  // Cluster API has no contract for spot, so a provider may leave it out.
  if (refusal)
    context.unsupported(`The provider offers no spot capacity. Karpenter says: ${refusal}`);

  const [node] = await nodesUnder(context, 1);
  expect(
    spot.map(({ name }) => name),
    "the spot shapes",
  ).toContain(labelOf(node, instanceType));
});

feature("gpus", "a pod that needs a GPU gets the shape that has one", 10, async (context) => {
  const gpu = "nvidia.com/gpu";
  const shape = await new Management(context).addShape({
    name: "with-gpus",
    resources: { [gpu]: 2 },
    price: 3,
  });

  await nodeFor(context, only(plainShape(context), shape), { limits: { [gpu]: 2 } });
});

feature("taints", "a node has the taints of its shape and of its NodePool", 10, async (context) => {
  const ofShape = { key: "example.com/of-shape", value: "yes", effect: "NoSchedule" } as const;
  const taints = [ofShape, { ...ofShape, key: "example.com/of-pool" }];
  const shape = await new Management(context).addShape({ name: "with-a-taint", taints: [ofShape] });

  const node = await nodeFor(
    context,
    { ...only(shape), taints },
    { spec: { tolerations: taints } },
  );

  expect(node.spec?.taints, "the Node's taints").toEqual(expect.arrayContaining(taints));
});

feature("nodepool-limits", "a NodePool at its limit launches no more", 15, async (context) => {
  const shape = plainShape(context);
  await nodeFor(context, { ...only(shape), limits: { cpu: `${shape.cpu}` } });
  await launchesNoMore(context);
});

feature("maximum-size", "a shape at its maximum launches no more", 15, async (context) => {
  await nodeFor(
    context,
    only(await new Management(context).addShape({ name: "only-one", max: 1 })),
  );
  await launchesNoMore(context);
});

feature(
  "consolidation-by-deletion",
  "pods that fit on one node end up on one",
  50,
  async (context) => {
    const { workload } = context.world;
    await createNodePool(context, pool.metadata.name, {
      ...only(plainShape(context)),
      disruption: consolidateLater,
    });
    await workload.create(deployment("first", 1));
    const [first] = (await nodesUnder(context, 1)) as [Node];
    const taints = [{ key: "example.com/full", effect: "NoSchedule" }];
    await workload.patch(kinds.node, first, { spec: { unschedulable: true, taints } });
    await workload.create(deployment("second", 1));
    await nodesUnder(context, 2);
    await restsWith(context, 2);
    await workload.patch(kinds.node, first, { spec: { unschedulable: null, taints: null } });

    await consolidateNow(context, pool.metadata.name);

    await restsWith(context, 1, 90);
    await nodesUnder(context, 2);
  },
);

feature(
  "consolidation-by-replacement",
  "a large node under a small pod gives way to a cheaper one",
  45,
  replacesUnderusedNode,
);

feature("drift", "a node is replaced when its NodePool's template changes", 45, async (context) => {
  const old = await nodeFor(context);

  const metadata = { labels: { "example.com/revision": "2" } };
  await context.world.workload.patch(kinds.nodePool, pool, { spec: { template: { metadata } } });

  const node = await replacementOf(context, old);
  expect(node.metadata.labels, "the new Node's labels").toMatchObject(metadata.labels);
});

feature("expiry", "a node is replaced when it expires", 40, async (context) => {
  const { world } = context;
  const never = { template: { spec: { expireAfter: "Never" } } };
  // With no budget, nothing but its expiry can end the node.
  await createNodePool(context, pool.metadata.name, {
    expireAfter: "30s",
    disruption: { budgets: [{ nodes: "0" }] },
  });
  await answerTo(context, () => world.workload.create(pods));
  await world.workload.patch(kinds.nodePool, pool, { spec: never });
  const [old] = (await nodesUnder(context, 1)) as [Node];

  await replacementOf(context, old);
});

feature("repair", "a node that has long been unhealthy is replaced", 80, isRepaired, {
  featureGates: ["NodeRepair"],
});

async function isRepaired(context: TestContext): Promise<void> {
  const { world, folder, faults, signal } = context;
  const old = await nodeFor(context);
  const started = await startedControllers(folder);
  if (started.has("nodeclaim.lifecycle") && !started.has("node.health"))
    context.unsupported(
      "The provider has no repair policy: with the gate on, it started no node.health controller.",
    );

  await faults.machines.fail(old);
  // Longer ago than any policy tolerates. The kubelet may report once more as it ends.
  const lastTransitionTime = new Date(Date.now() - 24 * 3600 * 1000);
  const conditions = [{ type: "Ready", status: "False", lastTransitionTime }];
  const isNoticed = async (): Promise<boolean> => {
    if (
      world.nodeClaims
        .list()
        .every(
          ({ status, metadata }) =>
            status?.providerID !== old.spec?.providerID || metadata.deletionTimestamp,
        )
    )
      return true;
    await world.workload.patchNodeStatus(old.metadata.name, { conditions });
    return false;
  };
  if (!(await allow(isNoticed, { seconds: 30, signal, everyMs: 1000 })))
    throw new CheckFailed(
      `Node ${old.metadata.name} has not been Ready for a day, and its NodeClaim stays.`,
    );
  await replacementOf(context, old);
}

feature(
  "overlays",
  "a price overlay changes which shape is launched",
  25,
  overlayChangesTheChoice,
  overlayNeeds,
);

feature(
  "static-capacity",
  "a static NodePool keeps its number of nodes with no pod",
  20,
  async (context) => {
    await createNodePool(context, pool.metadata.name, { replicas: 1 });
    await restsWith(context, 1, 60);

    await context.world.workload.patch(kinds.nodePool, pool, { spec: { replicas: 0 } });

    await restsWith(context, 0, 60);
  },
  { core: "v1.8.0", featureGates: ["StaticCapacity"] },
);

feature("standalone-claims", "a NodeClaim with no NodePool comes and goes", 10, async (context) => {
  const claims = await Claims.of(context);
  await claims.launch("standalone");
  await restsWith(context, 1);

  await claims.delete("standalone");

  await restsWith(context, 0);
});

feature(
  "template-capacity",
  "a shape whose size is only in its machine template's status takes a pod",
  10,
  async (context) => {
    const annotations = { [`${capacityPrefix}cpu`]: null, [`${capacityPrefix}memory`]: null };
    const shape = await new Management(context).addShape({ name: "unannotated" }, annotations);
    await createNodePool(context, pool.metadata.name, only(shape));

    const refusal = await refusalOf(context, pods);
    if (refusal)
      context.unsupported(
        `The provider reads no capacity from a template. Karpenter says: ${refusal}`,
      );

    await nodesUnder(context, 1);
  },
);

function only(...shapes: Shape[]): NodePoolOptions {
  return { requirements: [oneOf(instanceType, ...shapes.map(({ name }) => name))] };
}

/** Creates the NodePool and one pod, and returns the Node on which that comes to run. */
async function nodeFor(
  context: TestContext,
  ofPool?: NodePoolOptions,
  ofPod?: PodOptions,
): Promise<Node> {
  await createNodePool(context, pool.metadata.name, ofPool);
  const refusal = await refusalOf(context, lonePods(pods.metadata.name, 1, ofPod));
  if (refusal) throw new CheckFailed(`Karpenter finds no shape for the pod: ${refusal}`);
  const [node] = await nodesUnder(context, 1);
  return node as Node;
}

async function launchesNoMore(context: TestContext): Promise<void> {
  const { world, signal } = context;
  await answerTo(context, () =>
    world.workload.patch(kinds.deployment, pods, { spec: { replicas: 2 } }),
  );
  const hasOne = (): true | string => count(world).replicas === 1 || describeCounts(count(world));
  await holdFor("one machine", hasOne, { seconds: 5, signal });
}

/** Waits until the pod runs on another node, and that is the only one. */
async function replacementOf(context: TestContext, { metadata: { name } }: Node): Promise<Node> {
  const { world, signal } = context;
  const [node] = await nodesUnder(context, 1, ({ spec }) => spec.nodeName !== name);
  const isGone = (): true | string =>
    world.nodes.list().every(({ metadata }) => metadata.name !== name) || "it is still there";
  // Core's drain waits a minute for a pod whose kubelet has died.
  await waitFor(`Node ${name} to go`, isGone, { seconds: 120, signal });
  await restsWith(context, 1);
  return node as Node;
}
