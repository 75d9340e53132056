import { z } from "zod";
import { amountOf } from "../kubernetes/quantity.ts";
import { choice, listOf, quantity, scalar, wholeNumber } from "./fields.ts";

/** The name of the MachineDeployment that Karpenter does not manage, for scaling by hand. */
export const manualDeployment = "manual";

/** The MachineDeployment that is no member, though it is the cheapest, the largest and the first by name. */
export const decoyDeployment = "0-neighbour";

export const memberLabel = "node.cluster.x-k8s.io/karpenter-member";
export const capacityPrefix = "capacity.cluster-autoscaler.kubernetes.io/";
export const minSizeAnnotation = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
export const maxSizeAnnotation = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
export const usualPriceAnnotation = "cluster.x-k8s.io/machine-current-price";
export const instanceType = "node.kubernetes.io/instance-type";
export const capacityType = "karpenter.sh/capacity-type";
export const zone = "topology.kubernetes.io/zone";
export const arch = "kubernetes.io/arch";
export const os = "kubernetes.io/os";
export const defaultStorage = "100Gi";

const word = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";
const domain = "[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*";
const ofKubernetes = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const ofKubelet = /^([^/]*\.)?(node|kubelet)\.kubernetes\.io\/|^topology\.kubernetes\.io\/region$/;
const ofKarpenter = /^([^/]*\.)?karpenter\.sh\//;
const objectName = new RegExp(`^(?=.{1,40}$)${domain}$`);

/** Whether Cluster API copies a Machine's label to its Node. A kubelet may not set these itself. */
export function isCopiedToNodes(label: string): boolean {
  return /^(node-role\.kubernetes\.io|([^/]*\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))\//.test(
    label,
  );
}

/** Whether it is a label of Cluster API's that reaches no Node. */
export function isOfClusterApi(label: string): boolean {
  return /^([^/]*\.)?cluster\.x-k8s\.io\//.test(label) && !isCopiedToNodes(label);
}

/** Whether a field of a shape gives this annotation. */
export function isDerived(annotation: string): boolean {
  return (
    annotation.startsWith(capacityPrefix) ||
    [minSizeAnnotation, maxSizeAnnotation].includes(annotation)
  );
}

export const qualifiedName = z
  .string()
  .max(253)
  .regex(new RegExp(`^(${domain}/)?${word}$`), "use a key such as example.com/accelerator");
const labelValue = scalar.pipe(
  z.string().regex(new RegExp(`^(${word})?$`), "use a label value, such as zone-a"),
);
const labelKey = qualifiedName.refine(
  (name) =>
    ![instanceType, memberLabel].includes(name) &&
    !ofKarpenter.test(name) &&
    (!ofKubernetes.test(name) || ofKubelet.test(name) || isCopiedToNodes(name)),
  "neither a kubelet nor Cluster API may put that label on a Node, or another field of the shape does. Use a domain of your own, or deploymentLabels",
);
const resourceName = qualifiedName.refine(
  (name) => name.includes("/") && !ofKubernetes.test(name),
  "name an extended resource, such as nvidia.com/gpu. The others have fields of their own",
);

export const taintSchema = z.strictObject({
  key: qualifiedName,
  value: labelValue.optional(),
  effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]),
});

export const reservedSchema = z.strictObject({
  cpu: quantity("0", "1024", "100m").optional(),
  memory: quantity("0", "1Pi", "1Gi").optional(),
  ephemeralStorage: quantity("0", "1Pi", "10Gi").optional(),
});

/** One kind of machine. Its annotations, labels, taints and capacity all derive from this. */
export const shapeSchema = z
  .strictObject({
    name: z
      .string()
      .regex(
        new RegExp(`^${word}$`),
        "use at most 63 letters, digits and inner dashes, dots and underscores, such as Standard_D4s_v3",
      ),
    deploymentName: z
      .string()
      .regex(objectName, "use at most 40 of a-z, 0-9 and inner dashes and dots")
      .optional(),
    cpu: quantity("100m", "1024", "4 or 1900m").transform(amountOf),
    memory: quantity("1M", "1Ei", "16Gi"),
    ephemeralStorage: quantity("1M", "1Ei", "400Gi").optional(),
    maxPods: wholeNumber(1, 10_000).optional(),
    resources: z
      .record(
        resourceName,
        scalar.refine(
          (text) => Number.isInteger(amountOf(text)),
          "use a whole quantity, such as 2",
        ),
      )
      .optional(),
    reserved: reservedSchema.optional(),
    zone: labelValue.refine(Boolean, "name a zone, or remove the key").default("zone-a"),
    arch: choice(["amd64", "arm64"]).default("amd64"),
    capacityType: choice(["on-demand", "spot"]).default("on-demand"),
    labels: z.record(labelKey, labelValue).optional(),
    deploymentLabels: z.record(qualifiedName, labelValue).optional(),
    annotations: z
      .record(
        qualifiedName.refine(
          (name) => !isDerived(name),
          "another field of the shape gives that annotation. Set that field",
        ),
        scalar,
      )
      .optional(),
    taints: listOf(taintSchema, 0, 20).optional(),
    // Coercion alone would read an empty value as a price of zero.
    price: z
      .union(
        [z.number(), z.string().trim().min(1, "give a price, or remove the key")],
        "use a number",
      )
      .pipe(z.coerce.number<string | number>("use a number").min(0, "use 0 or more"))
      .optional(),
    min: wholeNumber(0, 100).optional(),
    max: wholeNumber(1, 1000).default(1000),
  })
  .superRefine((shape, context) => {
    const refuse = (message: string, input: unknown, ...path: string[]): void =>
      context.addIssue({ code: "custom", message, input, path });
    const { min = 0, max, reserved = {}, taints = [] } = shape;
    if ([manualDeployment, decoyDeployment].includes(deploymentNameOf(shape)))
      refuse("that name is reserved; choose another", shape.name, "name");
    if (min > max) refuse(`use no more than its max, ${max}`, min, "min");
    for (const name of reservedSchema.keyof().options) {
      const capacity = shape[name] ?? defaultStorage;
      if (reserved[name] && amountOf(reserved[name]) >= amountOf(capacity))
        refuse(`use less than the shape has, ${capacity}`, reserved[name], "reserved", name);
    }
    if (new Set(taints.map((each) => `${each.key}:${each.effect}`)).size < taints.length)
      refuse("two have the same key and effect. Keep one", taints, "taints");
  });

export type Shape = z.output<typeof shapeSchema>;
export type Taint = z.output<typeof taintSchema>;

/** The name of its MachineDeployment. An instance type may have letters that an object's name may not. */
export function deploymentNameOf(shape: { name: string; deploymentName?: string }): string {
  const { name, deploymentName } = shape;
  if (deploymentName ?? objectName.test(name)) return deploymentName ?? name;
  const words = name.toLowerCase().slice(0, 40);
  return words.match(/[a-z0-9]+/g)?.join("-") ?? words;
}

// Upstream's provider takes the first name that fits, so names sort by size.
export const defaultShapes: Shape[] = z.array(shapeSchema).parse([
  { name: "c02-a", cpu: 1.9, memory: "8Gi" },
  ...[4, 8, 16].flatMap((cpu) =>
    ["a", "b", "c"].map((letter) => ({
      name: `c${String(cpu).padStart(2, "0")}-${letter}`,
      cpu,
      memory: `${cpu * 4}Gi`,
      zone: `zone-${letter}`,
    })),
  ),
  { name: "c04-x-arm", cpu: 4, memory: "16Gi", arch: "arm64", price: 0.21 },
  { name: "c04-x-spot", cpu: 4, memory: "16Gi", capacityType: "spot" },
  // Only the test of a maximum size asks for this one.
  { name: "c04-x-two", cpu: 4, memory: "16Gi", price: 0.22, max: 2 },
]);

export function priceOf(shape: Shape): number {
  const perCore = shape.capacityType === "spot" ? 0.015 : 0.05;
  return shape.price ?? Number((shape.cpu * perCore).toFixed(4));
}

/** Whether a pod with no toleration can run on it. */
export function isUntainted({ taints = [] }: { taints?: Taint[] }): boolean {
  return taints.every(({ effect }) => effect === "PreferNoSchedule");
}
