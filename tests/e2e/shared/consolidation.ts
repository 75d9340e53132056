import { causedBy } from "../../../engine/built-in.ts";
import {
  CheckFailed,
  type Conditioned,
  createNodePool,
  type Event,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  needShape,
  nodesUnder,
  oneOf,
  plainShape,
  priceOf,
  type TestContext,
  waitFor,
} from "../../../engine/testing.ts";
import { missesPrices } from "./prices.ts";

/** Not "Never": core would say so in an event, and keep its next reason to itself. */
export const consolidateLater = { consolidateAfter: "1h" };

/**
 * A changed NodePool is not Ready for a moment. If core looks at a node just then, it finds no NodePool, and does not
 * look again for five minutes. So the nodes are kept from it meanwhile.
 */
export async function consolidateNow({ world, signal }: TestContext, name: string): Promise<void> {
  const { workload, nodes, nodePools } = world;
  const setDoNotDisrupt = async (value: "true" | null): Promise<void> => {
    const metadata = { annotations: { "karpenter.sh/do-not-disrupt": value } };
    for (const node of [...nodes.list()]) await workload.patch(kinds.node, node, { metadata });
  };
  const poolNow = (): Conditioned | undefined =>
    nodePools.list().find(({ metadata }) => metadata.name === name);
  const before = poolNow()?.metadata.generation;
  await setDoNotDisrupt("true");
  const disruption = { consolidationPolicy: "WhenEmptyOrUnderutilized", consolidateAfter: "0s" };
  await workload.patch(kinds.nodePool, { metadata: { name } }, { spec: { disruption } });
  const isReadyAgain = (): true | string => {
    const pool = poolNow();
    const ready = pool?.status?.conditions?.find(({ type }) => type === "Ready");
    const isCurrent = (ready?.observedGeneration ?? Infinity) > (before ?? 0);
    return (ready?.status === "True" && isCurrent) || `its condition is ${JSON.stringify(ready)}`;
  };
  await waitFor(`NodePool ${name} to be Ready again`, isReadyAgain, { seconds: 20, signal });
  await setDoNotDisrupt(null);
}

/** Leaves a small pod on a large node, and expects a cheaper node in its place. */
export async function replacesUnderusedNode(context: TestContext): Promise<void> {
  const { world, signal } = context;
  const small = plainShape(context);
  const large = needShape(
    context,
    `twice the cores of ${small.name} at a higher price`,
    (each) => each.cpu >= 2 * small.cpu && priceOf(each) > priceOf(small) && !each.min,
  );
  await createNodePool(context, "downsize", {
    disruption: consolidateLater,
    requirements: [oneOf(instanceType, small.name, large.name)],
  });
  const shrinking = lonePods("shrinking", 1, { cpu: `${small.cpu * 1.5}` });
  await world.workload.create(shrinking);
  await nodesUnder(context, 1);
  await world.workload.delete(kinds.deployment, shrinking);
  const isEmpty = (): true | string => world.pods.list().length === 0 || "it is still there";
  await waitFor("the large pod to go", isEmpty, { seconds: 20, signal });
  await world.workload.create(lonePods("small", 1));
  await nodesUnder(context, 1);
  const [claim] = world.nodeClaims.list();
  await consolidateNow(context, "downsize");

  const isReplaced = async (): Promise<true | string> => {
    const refusal = (await world.workload.list<Event>(kinds.event)).find(
      ({ involvedObject, message }) =>
        involvedObject.uid === claim?.metadata.uid && message.includes("cheaper"),
    );
    if (refusal)
      missesPrices(
        context,
        causedBy(
          "cheaper-shape-unseen",
          new CheckFailed(`Karpenter keeps the ${large.name} node: ${refusal.message}.`),
        ),
      );
    const shapes = world.nodes.list().map((node) => labelOf(node, instanceType));
    return shapes.join() === small.name || `Nodes of ${shapes.join(" and ")}`;
  };
  await waitFor(`one node, of ${small.name}`, isReplaced, { seconds: 70, signal, everyMs: 500 });
  await nodesUnder(context, 1);
}
