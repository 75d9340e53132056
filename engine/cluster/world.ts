import { machineNamespace, type StackDescription } from "../../lib/stack/description.ts";
import { Client, nothingToWatch, type Watched } from "./client.ts";
import {
  type Kind,
  kinds,
  type Machine,
  type MachineDeployment,
  type Node,
  type NodeClaim,
  type Pod,
  type Resource,
} from "./objects.ts";
import { withoutMinimumSizeMachines } from "./minimum-size.ts";

/** Both clusters, as the tests see them. */
export interface World {
  /** Absent where the user gave no access to it. */
  management?: Client;
  workload: Client;
  machineDeployments: Watched<MachineDeployment>;
  machineSets: Watched<Resource>;
  machines: Watched<Machine>;
  /** The pods that stand for hollow kubelets. */
  kubelets: Watched<Pod>;
  seesKubelets: boolean;
  /** The cluster that holds those pods. */
  hollowCluster?: Client;
  nodePools: Watched<Resource>;
  nodeClaims: Watched<NodeClaim>;
  /** Without the control plane's. */
  nodes: Watched<Node>;
  /** Those in the default namespace, where the tests create theirs. */
  pods: Watched<Pod>;
  /** The unclaimed Machines that a shape's `min` keeps. The lists above leave them out. */
  minimumSizeMachines: () => string[];
}

export type Counts = Record<"NodeClaims" | "Machines" | "replicas" | "kubelets" | "Nodes", number>;

export async function watchWorld(stack: StackDescription, until: AbortSignal): Promise<World> {
  const { kubeconfigs, hollowPods, subject } = stack;
  const management = kubeconfigs.management ? new Client(kubeconfigs.management) : undefined;
  const workload = new Client(kubeconfigs.workload);
  const hollowCluster = hollowPods && new Client(hollowPods.kubeconfig);
  const ofClusterApi = async <T extends Resource>(kind: Kind): Promise<Watched<T>> => {
    if (!management) return nothingToWatch;
    // A cluster of the user's may be on a release from before v1beta2.
    const older = { ...kind, apiVersion: "cluster.x-k8s.io/v1beta1" };
    return management.watch((await management.serves(kind)) ? kind : older, until);
  };
  return withoutMinimumSizeMachines({
    management,
    workload,
    machineDeployments: await ofClusterApi(kinds.machineDeployment),
    // Only the history reads these, and a user's own kubeconfig may not allow it.
    machineSets: await ofClusterApi(kinds.machineSet).catch((error: unknown) => {
      if (stack.isExistingCluster) return nothingToWatch;
      throw error;
    }),
    machines: await ofClusterApi(kinds.machine),
    seesKubelets: Boolean(hollowPods),
    hollowCluster,
    kubelets: (await hollowCluster?.watch<Pod>(kinds.pod, until, hollowPods)) ?? nothingToWatch,
    // With no provider there are no such kinds.
    nodePools: subject ? await workload.watch(kinds.nodePool, until) : nothingToWatch,
    nodeClaims: subject ? await workload.watch(kinds.nodeClaim, until) : nothingToWatch,
    nodes: await workload.watch(kinds.node, until, {
      labels: "!node-role.kubernetes.io/control-plane",
    }),
    pods: await workload.watch(kinds.pod, until, { namespace: "default" }),
  });
}

export function count(world: World): Counts {
  const replicas = world.machineDeployments
    .list()
    .reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);
  return {
    NodeClaims: world.nodeClaims.list().length,
    Machines: world.machines.list().length,
    replicas: replicas - world.minimumSizeMachines().length,
    kubelets: world.kubelets.list().length,
    Nodes: world.nodes.list().length,
  };
}

export function describeCounts(counts: Counts): string {
  return Object.entries(counts)
    .map(([name, value]) => `${value} ${name}`)
    .join(", ");
}

/** `true` if the counts are as expected, or else what they are. */
export function countsAre(world: World, expected: Counts): true | string {
  const seen = describeCounts(count(world));
  return seen === describeCounts(expected) || seen;
}

/** The counts when this many machines are up, each with a NodeClaim if `claimed`. */
export function machineCounts(machines: number, claimed: boolean): Counts {
  const NodeClaims = claimed ? machines : 0;
  return {
    NodeClaims,
    Machines: machines,
    replicas: machines,
    kubelets: machines,
    Nodes: machines,
  };
}

export async function setReplicas(world: World, name: string, replicas: number): Promise<void> {
  const deployment = { metadata: { name, namespace: machineNamespace } };
  await world.management?.patch(kinds.machineDeployment, deployment, { spec: { replicas } });
}
