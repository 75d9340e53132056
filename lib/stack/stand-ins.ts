// What a test runs beside the stack's own provider, or in its place. Pulumi does not know of it.
import { Daemons } from "../host/daemons.ts";
import {
  inNode,
  kindClusterName,
  nodeAddress,
  recordedKindClusters,
} from "../host/kind-clusters.ts";
import { familyOf, killAll } from "../host/orphans.ts";
import type { StackFolder } from "../paths.ts";
import { providerComponent } from "./description.ts";

/** The second daemon of a provider that a test runs with two replicas. */
export const firstLeader = "provider-first-leader";

/** On kind: marks such a pod, and what only it mounts. */
export const standInLabel = "rig.karpenter.sh/stand-in";

/** A killed test leaves them running, where they would fight the stack's own provider. */
export async function stopStandIns(folder: StackFolder): Promise<void> {
  const daemons = new Daemons(folder);
  await daemons.stop(firstLeader);
  // The test may have been killed before it recorded the process.
  await killAll(() => familyOf(folder.path, firstLeader));

  const cluster = kindClusterName(folder, "workload");
  const mayHavePods =
    recordedKindClusters(folder).includes(cluster) &&
    daemons.declared(providerComponent)?.isDisplaced;
  if (!mayHavePods || !(await nodeAddress(cluster))) return;
  await inNode(
    cluster,
    ...["kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", "delete", "pods,secrets,configmaps"],
    ...["--all-namespaces", `--selector=${standInLabel}`, "--grace-period=1"],
  );
}
