import { mirrored } from "../host/images.ts";
import type { Settings } from "../settings/index.ts";
import { minorOf, publishedNodeImages, releaseOf } from "../toolchain/versions.ts";
import { type Binary, binary, type Executable, executable } from "./executable.ts";
import { type HollowCluster, resolveHollowCluster } from "./hollow-cluster.ts";

const hostPrograms = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kubemark-controller",
  "hollow-kubelet",
] as const;

export interface ProcessSlot {
  name: "process";
  programs: Record<(typeof hostPrograms)[number], Binary>;
}

export interface KindSlot {
  name: "kind";
  programs: { kind: Binary; relay: Binary; "hollow-kubelet": Executable };
  nodeImage: string;
  workloadAddress?: string;
  hollowCluster?: HollowCluster;
}

/** What the runtime itself is made of. */
export type RuntimeSlot = ProcessSlot | KindSlot;

export function nodeImageOf(settings: Settings): string {
  return (
    settings.nodeImage ?? publishedNodeImages[minorOf(releaseOf("kubernetes", settings))] ?? ""
  );
}

export async function resolveRuntime(settings: Settings): Promise<RuntimeSlot> {
  if (settings.runtime === "process") {
    const programs = await Promise.all(
      hostPrograms.map(async (name) => [name, await binary(name, settings)] as const),
    );
    return { name: "process", programs: Object.fromEntries(programs) as ProcessSlot["programs"] };
  }
  return {
    name: "kind",
    programs: {
      kind: await binary("kind", settings),
      relay: await binary("relay", settings, "linux"),
      "hollow-kubelet": await executable("hollow-kubelet", settings),
    },
    nodeImage: mirrored(nodeImageOf(settings), settings.registryMirror),
    workloadAddress: settings.workloadAddress,
    hollowCluster: await resolveHollowCluster(settings),
  };
}
