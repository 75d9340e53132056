import {
  createNodePool,
  expect,
  instanceType,
  labelOf,
  lonePods,
  Management,
  nodesUnder,
  oneOf,
  refusalOf,
  test,
} from "karpenter-capi-rig/testing";

const gpu = "nvidia.com/gpu";
const taints = [{ key: gpu, value: "present", effect: "NoSchedule" as const }];
const options = { seconds: 10, feature: "gpus" } as const;

test(
  "a pod that needs a GPU gets the tainted GPU shape",
  async (context) => {
    await new Management(context).addShape({ name: "gpu.small", resources: { [gpu]: 1 }, taints });
    await createNodePool(context, "gpus", {
      taints,
      requirements: [oneOf(instanceType, "gpu.small")],
    });

    const pods = lonePods("training", 1, { limits: { [gpu]: 1 }, spec: { tolerations: taints } });
    expect(await refusalOf(context, pods), "Karpenter's refusal").toBeUndefined();

    const [node] = await nodesUnder(context, 1);
    expect(labelOf(node, instanceType)).toBe("gpu.small");
    expect(node?.spec?.taints).toContainEqual(taints[0]);
  },
  options,
);
