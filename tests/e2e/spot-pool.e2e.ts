import { adoptedCluster, causedBy, messageOf, modules } from "../../engine/built-in.ts";
import {
  capacityType,
  CheckFailed,
  type Conditioned,
  countsAre,
  createNodePool,
  excuseLossOf,
  expect,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  machineCounts,
  machineNamespace as namespace,
  Management,
  nodesUnder,
  oneOf,
  refusalOf,
  type Resource,
  test,
  type TestContext,
  usableShapes,
  waitFor,
} from "../../engine/testing.ts";

const pool = "spot-pool";

test("a spot MachinePool starts at zero, scales, and leaves nothing behind", poolLifeCycle, {
  subject: "platform",
});

async function poolLifeCycle(context: TestContext): Promise<void> {
  const management = new Management(context);
  await management.needPools();
  const failures: unknown[] = [];
  for (const step of [exercisePool, removePool]) {
    await step(management, context).catch((error: unknown) => {
      context.evidence.captureFailure();
      failures.push(error);
    });
  }
  if (failures.length > 0)
    throw new CheckFailed(failures.map(messageOf).join("\nAnd afterwards: "));
}

test(
  "pods that ask for spot recover when their machine is interrupted",
  async (context) => {
    const { world, invariants, signal } = context;
    const management = new Management(context);
    const requirements = [oneOf(capacityType, "spot", "on-demand")];
    const spotShapes = usableShapes(context, requirements).filter(
      (shape) => shape.capacityType === "spot",
    );
    if (spotShapes.length === 0) context.skip("No shape of this stack has capacityType: spot.");
    const expectSpot = async (but?: string): Promise<string[]> => {
      const nodes = await nodesUnder(context, 2, ({ spec }) => spec.nodeName !== but);
      for (const node of nodes) {
        expect(
          spotShapes.map(({ name }) => name),
          `the spot shapes, for Node ${node.metadata.name}`,
        ).toContain(labelOf(node, instanceType));
      }
      await invariants.countsSettle(
        but ? "after the interruption" : "on spot",
        machineCounts(2, true),
        {
          seconds: 60,
          signal,
        },
      );
      return nodes.map(({ metadata }) => metadata.name);
    };

    await createNodePool(context, "spot", { requirements });
    const pods = lonePods("spot", 2, { nodeSelector: { [capacityType]: "spot" } });
    const refusal = await refusalOf(context, pods);
    if (refusal)
      throw causedBy(
        "spot-not-offered",
        new CheckFailed(`The provider offers no spot capacity. ${refusal}`),
      );
    const [interrupted = "", spared] = await expectSpot();

    excuseLossOf(context, interrupted);
    await management.delete(kinds.machine, interrupted);

    expect(await expectSpot(interrupted), "the Nodes under the pods").toContain(spared);
    expect(world.machines.list().map(({ metadata }) => metadata.name)).not.toContain(interrupted);
  },
  { feature: "spot" },
);

async function exercisePool(management: Management, { signal }: TestContext): Promise<void> {
  const metadata = { name: pool, namespace };
  const { apiVersion, kind } = kinds.kubemarkMachinePool;
  const limits = { priority: "Spot", maxPrice: "0.05", minSize: 0, maxSize: 2 };
  const machine = {
    clusterName: adoptedCluster,
    version: modules.kubernetes.version,
    bootstrap: { dataSecretName: `${adoptedCluster}-bootstrap` },
    infrastructureRef: { apiGroup: apiVersion.split("/")[0], kind, name: pool },
  };
  await management.create(
    { apiVersion, kind, metadata, spec: { ...(await management.machineSpec()), ...limits } },
    {
      ...kinds.machinePool,
      metadata,
      spec: { clusterName: adoptedCluster, replicas: 0, template: { spec: machine } },
    },
  );

  for (const replicas of [0, 2, 1]) {
    await management.patch(kinds.machinePool, pool, { spec: { replicas } });
    const nodes = await management.nodesOf(pool, replicas);
    for (const node of nodes)
      expect(labelOf(node, capacityType), `${capacityType} of ${node.metadata.name}`).toBe("spot");
    const isRunning = async (): Promise<true | string> => {
      type Pool = Resource & { status?: { phase?: string; nodeRefs?: object[] } };
      const { phase, nodeRefs = [] } =
        (await management.get<Pool>(kinds.machinePool, pool))?.status ?? {};
      const seen = `phase ${phase} with ${nodeRefs.length} Nodes`;
      return seen === `phase Running with ${replicas} Nodes` || seen;
    };
    await waitFor(`the MachinePool to be Running at ${replicas}`, isRunning, {
      seconds: 60,
      signal,
    });
  }
}

/** The rig's clean-up has not run yet, so this checks Cluster API's and the pool's own. */
async function removePool(management: Management, context: TestContext): Promise<void> {
  const { world, atRest, signal } = context;
  await management.delete(kinds.machinePool, pool);
  const isGone = async (): Promise<true | string> => {
    for (const kind of [kinds.kubemarkMachinePool, kinds.machinePool]) {
      const left = await management.get<Conditioned>(kind, pool);
      if (left) return `the ${kind.kind}, with the finalizers ${left.metadata.finalizers?.join()}`;
    }
    return countsAre(world, atRest);
  };
  await waitFor("the pool, its Nodes and its kubelets to go", isGone, { seconds: 60, signal });
}
