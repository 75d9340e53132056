// What a provider shares the management cluster with, and must leave alone.
import type { Manifest } from "./manifests.ts";
import { stubs } from "./stubs.ts";
import { clusterApiVersion } from "./topology.ts";

/** On a MachineDeployment, it says that the provider may write neither to that nor to its Machines. */
export const neighbourLabel = "rig.karpenter.sh/neighbour";
export const ofThisCluster = { [neighbourLabel]: "this-cluster" };
/** This one goes on the Machines too, as no test counts them. */
export const ofOtherCluster = { [neighbourLabel]: "other-cluster" };

/** It comes before `default` in a list. */
export const neighbourNamespace = "a-neighbour";
/** The replicas of each MachineDeployment there. */
export const spareMachines = 1;

/** Somebody else's Cluster. Its infrastructure never comes up, so its Machines cost no kubelet. */
export function otherCluster(name: string, namespace: string): Manifest {
  const { apiGroup, kind } = stubs.infrastructure;
  return {
    apiVersion: clusterApiVersion,
    kind: "Cluster",
    metadata: { name, namespace, labels: ofOtherCluster },
    spec: { infrastructureRef: { apiGroup, kind, name: `${name}-absent` } },
  };
}
