import {
  createNodePool,
  instanceType,
  lonePods,
  Management,
  nodesUnder,
  oneOf,
  restsWith,
  test,
} from "karpenter-capi-rig/testing";

test(
  "a pod survives a rollout of its MachineDeployment",
  async (context) => {
    const management = new Management(context);
    await management.addShape({ name: "rolled" });
    await createNodePool(context, "rolled", { requirements: [oneOf(instanceType, "rolled")] });
    await context.world.workload.create(lonePods("web", 1));
    const [old] = await nodesUnder(context, 1);

    await management.rollOut("rolled");

    await nodesUnder(context, 1, (pod) => pod.spec.nodeName !== old?.metadata.name);
    // Cluster API looks at a drain again only after 20 s.
    await restsWith(context, 1, 60);
  },
  { seconds: 30 },
);
