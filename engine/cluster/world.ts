import { machineNamespace } from "../../lib/stack/description.ts";
import type { Client, Watched } from "./client.ts";
import {
  isOfMachineSet,
  kinds,
  type Machine,
  type MachineDeployment,
  type Node,
  type NodeClaim,
  type Pod,
  type Resource,
  type Scalable,
} from "./objects.ts";

/** Cluster API's objects that stand for machines. */
export interface MachineObjects {
  machineDeployments: Watched<MachineDeployment>;
  machineSets: Watched<Scalable>;
  machines: Watched<Machine>;
}

/** Both clusters, as the tests see them. */
export interface World extends MachineObjects {
  /** Absent where the user gave no access to it. */
  management?: Client;
  workload: Client;
  /** Those of somebody else's Cluster. The world's own lists leave them out. */
  otherClusters: MachineObjects;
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

/** `replicas` is how many machines are asked for: by MachineDeployments, or as Machines of no MachineSet. */
export type Counts = Record<"NodeClaims" | "Machines" | "replicas" | "kubelets" | "Nodes", number>;

export function count(world: World): Counts {
  const replicas = world.machineDeployments
    .list()
    .reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);
  const standalone = world.machines
    .list()
    .filter((machine) => !isOfMachineSet(machine) && !machine.metadata.deletionTimestamp);
  return {
    NodeClaims: world.nodeClaims.list().length,
    Machines: world.machines.list().length,
    replicas: replicas + standalone.length - world.minimumSizeMachines().length,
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

export async function setReplicas(
  world: World,
  name: string,
  replicas: number,
  namespace = machineNamespace,
): Promise<void> {
  const deployment = { metadata: { name, namespace } };
  await world.management?.patch(kinds.machineDeployment, deployment, { spec: { replicas } });
}
