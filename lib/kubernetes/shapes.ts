// A shape as its Nodes show it, and as its MachineDeployment declares it.
import {
  arch,
  capacityPrefix,
  capacityType,
  defaultStorage,
  instanceType,
  isCopiedToNodes,
  isOfClusterApi,
  maxSizeAnnotation,
  memberLabel,
  minSizeAnnotation,
  os,
  priceOf,
  type Shape,
  usualPriceAnnotation,
  zone,
} from "../settings/shape.ts";
import { amountOf } from "./quantity.ts";

/** With the setting `clusterClass`: the Cluster, and the class, that the catalogue is made from. */
export const catalogueCluster = "catalogue";

const unregisteredTaint = { key: "karpenter.sh/unregistered", effect: "NoExecute" };
const defaultMaxPods = 110;

function cores(cpu: number): string {
  return Number.isInteger(cpu) ? `${cpu}` : `${Math.round(cpu * 1000)}m`;
}

export function capacityOf(shape: Shape): Record<string, string> {
  return {
    cpu: cores(shape.cpu),
    memory: shape.memory,
    "ephemeral-storage": shape.ephemeralStorage ?? defaultStorage,
    ...(shape.maxPods && { pods: `${shape.maxPods}` }),
    ...shape.resources,
  };
}

function where(
  labels: Record<string, string> | undefined,
  isKept: (key: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => isKept(key)));
}

export function nodeLabelsOf(shape: Shape): Record<string, string> {
  return {
    [instanceType]: shape.name,
    [zone]: shape.zone,
    [os]: "linux",
    [arch]: shape.arch,
    [capacityType]: shape.capacityType,
    ...where(shape.labels, (key) => !isOfClusterApi(key)),
  };
}

/** Those of a Node's labels that come by way of its Machine. */
export function machineLabelsOf(shape: Shape): Record<string, string> {
  return where(shape.labels, isCopiedToNodes);
}

/** A NodeClass selects among the members by these. */
export function memberLabelsOf(shape: Shape): Record<string, string> {
  const isSetByClusterApi = (key: string): boolean =>
    /^(topology\.cluster\.x-k8s\.io\/|cluster\.x-k8s\.io\/(cluster|deployment)-name$)/.test(key);
  const given = { ...shape.labels, ...shape.deploymentLabels };
  return { ...where(given, (key) => !isSetByClusterApi(key)), [memberLabel]: "" };
}

export function kubemarkOptionsOf(shape: Shape): object {
  const { cpu, memory, ephemeralStorage } = shape.reserved ?? {};
  return {
    extendedResources: capacityOf(shape),
    nodeLabels: where(nodeLabelsOf(shape), (key) => !isCopiedToNodes(key)),
    registerWithTaints: [unregisteredTaint, ...(shape.taints ?? [])],
    ...(shape.reserved && { kubeReserved: { cpu, memory, "ephemeral-storage": ephemeralStorage } }),
  };
}

/**
 * The scale-from-zero annotations, from which a provider learns a MachineDeployment's node. They
 * cannot express a reserve, so they give what is allocatable. They can name one extended resource.
 */
export function annotationsOf(
  shape: Shape,
  priceAnnotation = usualPriceAnnotation,
): Record<string, string> {
  const { reserved = {}, resources = {}, taints = [] } = shape;
  const less = (capacity: string, reserve: string | undefined): string =>
    reserve ? `${Math.floor(amountOf(capacity) - amountOf(reserve))}` : capacity;
  const names = Object.keys(resources).sort();
  const device = names.find((name) => /gpu/i.test(name)) ?? names[0];
  const declared = {
    cpu: cores(shape.cpu - amountOf(reserved.cpu ?? 0)),
    memory: less(shape.memory, reserved.memory),
    "ephemeral-disk": less(shape.ephemeralStorage ?? defaultStorage, reserved.ephemeralStorage),
    maxPods: `${shape.maxPods ?? defaultMaxPods}`,
    labels: Object.entries(nodeLabelsOf(shape))
      .map((pair) => pair.join("="))
      .join(),
    taints: taints.map(({ key, value = "", effect }) => `${key}=${value}:${effect}`).join(),
    "gpu-type": device,
    "gpu-count": device && `${amountOf(resources[device] ?? 0)}`,
  };
  return {
    ...Object.fromEntries(
      Object.entries(declared).flatMap(([key, value]) =>
        value ? [[capacityPrefix + key, value]] : [],
      ),
    ),
    // The reference provider, as the control, reads the usual one.
    [usualPriceAnnotation]: `${priceOf(shape)}`,
    [priceAnnotation]: `${priceOf(shape)}`,
    ...shape.annotations,
    // Cluster API also starts `replicas` here when the object leaves it out.
    [minSizeAnnotation]: `${shape.min ?? 0}`,
    [maxSizeAnnotation]: `${shape.max}`,
  };
}
