import {
  annotationsOf,
  clusterClass,
  clusterOfClass,
  kubemarkOptionsOf,
  memberLabelsOf,
  type Worker,
  type WorkerKind,
  workerName,
} from "../../engine/built-in.ts";
import {
  type Conditioned,
  countsAre,
  createNodePool,
  expect,
  hasCondition,
  holdFor,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  machineCounts,
  Management,
  type Node,
  nodesUnder,
  oneOf,
  plainShape,
  release,
  test,
  type TestContext,
  waitFor,
} from "../../engine/testing.ts";

const cluster = "topology";
// Cluster API copies labels of this domain from a Machine to its Node.
const tier = "node.cluster.x-k8s.io/tier";

test("one worker definition drives a MachineDeployment and a MachinePool", bothWorkerKinds, {
  subject: "platform",
});

async function bothWorkerKinds(context: TestContext): Promise<void> {
  const management = new Management(context);
  await management.needPools();
  const both: WorkerKind[] = ["MachineDeployment", "MachinePool"];
  const workers = (label: string): Worker[] =>
    both.map((kind) => ({
      kind,
      name: kind.toLowerCase(),
      replicas: 1,
      labels: { [tier]: label },
    }));
  const withCpus = (cpu: string): object => ({ extendedResources: { cpu } });
  const nodesOfBoth = async (fits?: (node: Node) => true | string): Promise<Node[]> => {
    const each = both.map((kind) =>
      management.nodesOf(workerName(cluster, kind.toLowerCase()), 1, fits),
    );
    return (await Promise.all(each)).flat();
  };
  const labelled = (label: string) => (node: Node) =>
    labelOf(node, tier) === label || `${node.metadata.name} has ${tier}=${labelOf(node, tier)}`;
  const cpusOf = (nodes: Node[]): unknown[] => nodes.map(({ status }) => status?.capacity?.cpu);
  const namesOf = (nodes: Node[]): string[] => nodes.map(({ metadata }) => metadata.name);

  await createCluster(management, context, both, withCpus("2"), workers("silver"));
  const first = await nodesOfBoth(labelled("silver"));
  expect(cpusOf(first), "the CPUs of the two workers' Nodes").toEqual(["2", "2"]);

  await changeCluster(management, withCpus("2"), workers("gold"));
  const relabelled = await nodesOfBoth(labelled("gold"));
  expect(namesOf(relabelled), "the Nodes after a change of label").toEqual(namesOf(first));

  await changeCluster(management, withCpus("3"), workers("gold"));
  const patched = await nodesOfBoth(
    ({ metadata: { name } }) => !namesOf(first).includes(name) || `${name} is yet to be replaced`,
  );
  expect(cpusOf(patched), "the CPUs after a change of the variable").toEqual(["3", "3"]);

  const extra: Worker = { kind: "MachinePool", name: "extra", replicas: 1 };
  await changeCluster(management, withCpus("3"), [...workers("gold"), extra]);
  await management.nodesOf(workerName(cluster, extra.name), 1);
  await changeCluster(management, withCpus("3"), workers("gold"));
  await management.nodesOf(workerName(cluster, extra.name), 0);
  const poolsLeft = async (): Promise<true | string> => {
    const { length } = await management.client.list(kinds.kubemarkMachinePool);
    return length === 1 || `${length} KubemarkMachinePools`;
  };
  await waitFor("the extra pool to go", poolsLeft, { seconds: 60, signal: context.signal });
  expect(namesOf(await nodesOfBoth()), "the other workers' Nodes").toEqual(namesOf(patched));
}

test("Karpenter scales the class's MachineDeployment, and the topology lets it", async (context) => {
  const { world, signal } = context;
  const management = new Management(context);
  const shape = { ...plainShape(context), name: "of-a-class" };
  const options = kubemarkOptionsOf(shape);
  const worker: Worker = {
    kind: "MachineDeployment",
    name: shape.name,
    annotations: annotationsOf(shape, context.stack.settings.priceAnnotation),
  };
  const deployment = workerName(cluster, worker.name);
  await createCluster(management, context, [worker.kind], options, [worker]);
  // Not through the topology, which would put the label on the Machines too.
  await management.patch(kinds.machineDeployment, deployment, {
    metadata: { labels: memberLabelsOf(shape) },
  });

  await createNodePool(context, "class", { requirements: [oneOf(instanceType, shape.name)] });
  await world.workload.create(lonePods("class", 1));
  const [node] = await nodesUnder(context, 1);

  // A change makes the topology controller write the MachineDeployment again.
  await changeCluster(management, options, [{ ...worker, labels: { [tier]: "gold" } }]);
  const [same] = await management.nodesOf(
    deployment,
    1,
    (each) => labelOf(each, tier) === "gold" || `${each.metadata.name} lacks the new label`,
  );
  expect(same?.metadata.name, "the Node after the topology changed").toBe(node?.metadata.name);
  await holdFor("one claimed machine", () => countsAre(world, machineCounts(1, true)), {
    seconds: 3,
    signal,
  });
  await release(context);
});

async function createCluster(
  management: Management,
  { signal }: TestContext,
  workerKinds: WorkerKind[],
  options: object,
  workers: Worker[],
): Promise<void> {
  const until = (kind: typeof kinds.cluster, type: string): Promise<void> => {
    const holds = async (): Promise<true | string> => {
      const seen = await management.get<Conditioned>(kind, cluster);
      const condition = seen?.status?.conditions?.find((each) => each.type === type);
      return (seen && hasCondition(seen, type)) || (condition?.message ?? "no such condition");
    };
    return waitFor(`the ${kind.kind} to be ${type}`, holds, { seconds: 60, signal });
  };
  const machineSpec = await management.machineSpec();
  const { templates, definition } = clusterClass(cluster, workerKinds, machineSpec);
  await management.copySecretsFor(cluster);
  await management.create(...templates, definition);
  await until(kinds.clusterClass, "VariablesReady");
  await management.create(clusterOfClass(cluster, options, workers));
  await until(kinds.cluster, "TopologyReconciled");
}

function changeCluster(management: Management, options: object, workers: Worker[]): Promise<void> {
  const { spec } = clusterOfClass(cluster, options, workers);
  return management.patch(kinds.cluster, cluster, { spec });
}
