import { z } from "zod";

/** The name of the MachineDeployment that Karpenter does not manage, for scaling by hand. */
export const manualDeployment = "manual";
/** With the setting `clusterClass`: the Cluster, and the class, that the catalogue is made from. */
export const catalogueCluster = "catalogue";
export const memberLabel = "node.cluster.x-k8s.io/karpenter-member";
export const maxSizeAnnotation = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

/** One kind of machine. Its annotations, labels, taints and capacity all derive from this. */
export const shapeSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/, "use at most 40 of a-z, 0-9 and inner dashes")
    .refine((name) => name !== manualDeployment, "that name is reserved; choose another"),
  cpu: z.coerce.number("use a number of cores, such as 4 or 1.9").min(0.1).max(1024),
  memory: z.coerce
    .string()
    .regex(/^[1-9]\d{0,5}[MGT]i?$/, "use a whole number with a unit, such as 16Gi"),
  zone: z
    .string()
    .regex(/^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/, "use a label value, such as zone-a")
    .default("zone-a"),
  arch: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["amd64", "arm64"]))
    .default("amd64"),
  capacityType: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["on-demand", "spot"]))
    .default("on-demand"),
  // Coercion alone would read an empty value as a price of zero.
  price: z
    .union(
      [z.number(), z.string().trim().min(1, "give a price, or remove the key")],
      "use a number",
    )
    .pipe(z.coerce.number<string | number>("use a number").min(0))
    .optional(),
  max: z.coerce.number().int().min(1).max(1000).default(1000),
});

export type Shape = z.output<typeof shapeSchema>;

// Upstream's provider takes the first name that fits, so names sort by size.
export const defaultShapes: Shape[] = z.array(shapeSchema).parse([
  { name: "c02-a", cpu: 1.9, memory: "8Gi" },
  ...[4, 8, 16].flatMap((cpu) =>
    ["a", "b", "c"].map((zone) => ({
      name: `c${String(cpu).padStart(2, "0")}-${zone}`,
      cpu,
      memory: `${cpu * 4}Gi`,
      zone: `zone-${zone}`,
    })),
  ),
  { name: "c04-x-arm", cpu: 4, memory: "16Gi", arch: "arm64", price: 0.21 },
  { name: "c04-x-spot", cpu: 4, memory: "16Gi", capacityType: "spot" },
  // Only the test of a maximum size asks for this one.
  { name: "c04-x-two", cpu: 4, memory: "16Gi", price: 0.22, max: 2 },
]);

const unregisteredTaint = { key: "karpenter.sh/unregistered", effect: "NoExecute" };

export function capacityOf(shape: Shape): Record<"cpu" | "memory" | "ephemeral-storage", string> {
  return {
    cpu: Number.isInteger(shape.cpu) ? `${shape.cpu}` : `${Math.round(shape.cpu * 1000)}m`,
    memory: shape.memory,
    "ephemeral-storage": "100Gi",
  };
}

export function nodeLabelsOf(shape: Shape): Record<string, string> {
  return {
    "node.kubernetes.io/instance-type": shape.name,
    "topology.kubernetes.io/zone": shape.zone,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": shape.arch,
    "karpenter.sh/capacity-type": shape.capacityType,
  };
}

export function kubemarkOptionsOf(
  shape: Shape,
): Record<"extendedResources" | "nodeLabels", object> & { registerWithTaints: object[] } {
  return {
    extendedResources: capacityOf(shape),
    nodeLabels: nodeLabelsOf(shape),
    registerWithTaints: [unregisteredTaint],
  };
}

export function priceOf({ price, cpu, capacityType }: Shape): number {
  return price ?? Number((cpu * (capacityType === "spot" ? 0.015 : 0.05)).toFixed(4));
}

/** The scale-from-zero annotations, from which a provider learns a MachineDeployment's node. */
export function annotationsOf(shape: Shape): Record<string, string> {
  const capacity = capacityOf(shape);
  const labels = Object.entries(nodeLabelsOf(shape)).map(([key, value]) => `${key}=${value}`);
  return {
    "capacity.cluster-autoscaler.kubernetes.io/cpu": capacity.cpu,
    "capacity.cluster-autoscaler.kubernetes.io/memory": capacity.memory,
    "capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk": capacity["ephemeral-storage"],
    "capacity.cluster-autoscaler.kubernetes.io/maxPods": "110",
    "capacity.cluster-autoscaler.kubernetes.io/labels": labels.join(","),
    "cluster.x-k8s.io/machine-current-price": `${priceOf(shape)}`,
    // Also makes Cluster API start `replicas` at zero when the object leaves it out.
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size": "0",
    [maxSizeAnnotation]: `${shape.max}`,
  };
}
