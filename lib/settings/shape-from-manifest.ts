// Reads a MachineDeployment, as kubectl prints it, as a shape.
import type { z } from "zod";
import {
  arch,
  capacityPrefix,
  capacityType,
  instanceType,
  isCopiedToNodes,
  isDerived,
  maxSizeAnnotation,
  memberLabel,
  minSizeAnnotation,
  os,
  usualPriceAnnotation,
  zone,
} from "./shape.ts";

type Strings = Record<string, string>;

interface Printed {
  kind?: unknown;
  metadata?: { name?: string; labels?: Strings; annotations?: Strings };
  spec?: { template?: { metadata?: { labels?: Strings }; spec?: { taints?: Strings[] } } };
}

/** These tell the state of the user's own cluster, and not what the machine is. */
const bookkeeping =
  /^(kubectl\.kubernetes\.io|pulumi\.com|([^/]*\.)?clusters\.x-k8s\.io)\/|^cluster\.x-k8s\.io\/(paused|conversion-data)$/;

function printed(entry: unknown): Printed {
  return Object(entry) as Printed;
}

function isMember(entry: unknown): boolean {
  return memberLabel in Object(printed(entry).metadata?.labels);
}

function where(all: Strings | undefined, isKept: (key: string) => boolean): Strings | undefined {
  const kept = Object.entries(all ?? {}).filter(([key]) => isKept(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function items(list: string | undefined): string[] {
  return `${list ?? ""}`.split(",").flatMap((item) => item.trim() || []);
}

/** The entries of `shapes`, with a shape for each MachineDeployment. If any is a member, the others are left out. */
export function shapesFromManifests(entries: unknown, context: z.RefinementCtx): unknown {
  if (!Array.isArray(entries)) return entries;
  const hasMembers = entries.some(isMember);
  return entries.flatMap((entry: unknown, index) => {
    const { kind, metadata } = printed(entry);
    const refuse = (message: string, input: unknown, ...path: string[]): [] => {
      context.addIssue({ code: "custom", message, input, path: [index, ...path] });
      return [];
    };
    if (kind === undefined) return [entry];
    if (kind !== "MachineDeployment") return refuse("give a MachineDeployment", kind, "kind");
    if (hasMembers && !isMember(entry)) return [];
    const missing = ["cpu", "memory"].find((key) => !metadata?.annotations?.[capacityPrefix + key]);
    return missing
      ? refuse(`it needs the annotation ${capacityPrefix}${missing}. Add that`, metadata?.name)
      : [shapeOf(printed(entry))];
  });
}

function shapeOf({ metadata = {}, spec }: Printed): object {
  const annotations = metadata.annotations ?? {};
  const declared = (key: string): string | undefined => annotations[capacityPrefix + key];
  const labels: Strings = {
    ...where(spec?.template?.metadata?.labels, isCopiedToNodes),
    ...(Object.fromEntries(items(declared("labels")).map((pair) => pair.split("="))) as Strings),
  };
  const taints = [
    ...items(declared("taints")).map((taint) => {
      const [pair = "", effect] = taint.split(":");
      const [key, value] = pair.split("=");
      return { key, value, effect };
    }),
    ...(spec?.template?.spec?.taints ?? []).map(({ key, value, effect }) => ({
      key,
      value,
      effect,
    })),
  ];
  const device = declared("gpu-type");
  const hasField = (key: string): boolean =>
    [instanceType, zone, arch, capacityType, memberLabel].includes(key) ||
    (key === os && labels[key] === "linux");
  return {
    name: labels[instanceType] ?? metadata.name,
    // A longer one leaves no room for the names of its Machines.
    deploymentName: String(metadata.name).length <= 40 ? metadata.name : undefined,
    cpu: declared("cpu"),
    memory: declared("memory"),
    ephemeralStorage: declared("ephemeral-disk"),
    maxPods: declared("maxPods"),
    resources: device ? { [device]: declared("gpu-count") ?? "0" } : undefined,
    zone: labels[zone],
    arch: labels[arch],
    capacityType: labels[capacityType],
    labels: where(labels, (key) => !hasField(key)),
    deploymentLabels: where(metadata.labels, (key) => key !== memberLabel),
    annotations: where(
      annotations,
      (key) => !isDerived(key) && !bookkeeping.test(key) && key !== usualPriceAnnotation,
    ),
    taints: taints.length > 0 ? taints : undefined,
    price: annotations[usualPriceAnnotation],
    min: annotations[minSizeAnnotation],
    max: annotations[maxSizeAnnotation],
  };
}
