import { existsSync } from "node:fs";
import { chunksOf } from "../../lib/host/files.ts";
import { releaseInTag } from "../../lib/host/images.ts";
import { nodeImageOf } from "../../lib/slots/runtime.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { modules, releaseOf } from "../../lib/toolchain/versions.ts";
import type { StackConnection } from "../cluster/connection.ts";
import type { Node } from "../cluster/objects.ts";
import { unknownVersion, type Versions } from "../record/versions.ts";

/** What the stack is made of, for a program that does not get to say so itself. */
export function declaredVersions({
  settings,
  isExistingCluster,
}: Pick<StackDescription, "settings" | "isExistingCluster">): Versions {
  const { programs, images, runtime } = settings;
  const known = (version: string | undefined, isUsersOwn: unknown): string =>
    (!isExistingCluster && !isUsersOwn && version) || unknownVersion;
  return {
    kubernetes:
      runtime === "kind"
        ? known(releaseInTag(nodeImageOf(settings)), false)
        : known(releaseOf("kubernetes", settings), programs["kube-apiserver"]),
    kubelet: known(
      modules.kubernetes.version,
      programs["hollow-kubelet"] ?? images["hollow-kubelet"],
    ),
    clusterApi: known(
      releaseOf("clusterApi", settings),
      programs["cluster-api"] ?? images["cluster-api"],
    ),
  };
}

/** Tells what the running programs report: the kubelet's release with the first Node, and the others' at once. */
export async function watchReleases(
  { world, folder }: StackConnection,
  until: AbortSignal,
  tell: (seen: Partial<Versions>) => void,
): Promise<void> {
  const tellOf = ({ status }: Node): void => {
    const kubelet = status?.nodeInfo?.kubeletVersion;
    if (kubelet) tell({ kubelet });
  };
  world.nodes.onChange(tellOf, until);
  const clusterApi = lastVersionIn(folder.log("cluster-api"));
  tell({ kubernetes: await world.workload.version(), ...(clusterApi && { clusterApi }) });
}

/** Cluster API logs its release as it starts. An update appends to the log of the one before. */
function lastVersionIn(log: string): string | undefined {
  let [version, carried]: [string | undefined, string] = [undefined, ""];
  for (const chunk of existsSync(log) ? chunksOf(log) : []) {
    const text = carried + chunk.toString("latin1");
    version = [...text.matchAll(/"Version: (v\S+) \(git commit/g)].at(-1)?.[1] ?? version;
    carried = text.slice(-100);
  }
  return version;
}
