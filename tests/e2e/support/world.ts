import { machineNamespace, type StackDescription } from "../../../lib/description.ts";
import { Client, type Watched } from "./client.ts";
import {
  kinds,
  type Machine,
  type MachineDeployment,
  type Node,
  type NodeClaim,
  type Pod,
} from "./objects.ts";

/** Both clusters, as the tests see them. */
export interface World {
  management: Client;
  workload: Client;
  machineDeployments: Watched<MachineDeployment>;
  machines: Watched<Machine>;
  /** The pods that stand for hollow kubelets. */
  kubelets: Watched<Pod>;
  nodeClaims: Watched<NodeClaim>;
  /** The hollow ones. */
  nodes: Watched<Node>;
  /** Those of the tests. */
  pods: Watched<Pod>;
}

export type Counts = Record<"NodeClaims" | "Machines" | "replicas" | "kubelets" | "Nodes", number>;

export async function watchWorld({
  kubeconfigs,
  hollowPods,
  subject,
}: StackDescription): Promise<World> {
  const management = new Client(kubeconfigs.management);
  const workload = new Client(kubeconfigs.workload);
  return {
    management,
    workload,
    machineDeployments: await management.watch(kinds.machineDeployment),
    machines: await management.watch(kinds.machine),
    kubelets: await new Client(hollowPods.kubeconfig).watch(kinds.pod, {
      namespace: hollowPods.namespace,
    }),
    // With no provider there is no such kind.
    nodeClaims: subject
      ? await workload.watch(kinds.nodeClaim)
      : { list: () => [], onChange: () => undefined },
    nodes: await workload.watch(kinds.node, { labels: "!node-role.kubernetes.io/control-plane" }),
    pods: await workload.watch(kinds.pod, { namespace: "default" }),
  };
}

export function count(world: World): Counts {
  return {
    NodeClaims: world.nodeClaims.list().length,
    Machines: world.machines.list().length,
    replicas: world.machineDeployments
      .list()
      .reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0),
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

export function setReplicas(world: World, name: string, replicas: number): Promise<void> {
  const deployment = { metadata: { name, namespace: machineNamespace } };
  return world.management.patch(kinds.machineDeployment, deployment, { spec: { replicas } });
}
