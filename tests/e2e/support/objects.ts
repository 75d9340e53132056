/** The fields of each kind that the tests read. */
export interface Resource {
  apiVersion?: string;
  kind?: string;
  metadata: {
    name: string;
    uid?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    deletionTimestamp?: Date;
  };
}

export interface Conditioned extends Resource {
  status?: { conditions?: { type: string; status: string; message?: string }[] };
}

export interface NodeClaim extends Resource {
  status?: Conditioned["status"] & { providerID?: string };
}

export interface Machine extends Resource {
  spec: { providerID?: string };
}

export interface MachineDeployment extends Resource {
  spec: { replicas?: number };
}

export type Node = Conditioned;

export interface Pod extends Resource {
  spec: { nodeName?: string };
  status?: { phase?: string };
}

export function hasCondition({ status }: Conditioned, type: string): boolean {
  return status?.conditions?.some((each) => each.type === type && each.status === "True") ?? false;
}

export function isRunning(pod: Pod): boolean {
  return pod.status?.phase === "Running" && !pod.metadata.deletionTimestamp;
}

function kind(apiVersion: string, name: string, plural: string): Kind {
  return { apiVersion, kind: name, plural };
}

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
}

export const kinds = {
  pod: kind("v1", "Pod", "pods"),
  node: kind("v1", "Node", "nodes"),
  deployment: kind("apps/v1", "Deployment", "deployments"),
  daemonSet: kind("apps/v1", "DaemonSet", "daemonsets"),
  disruptionBudget: kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
  nodeClaim: kind("karpenter.sh/v1", "NodeClaim", "nodeclaims"),
  nodePool: kind("karpenter.sh/v1", "NodePool", "nodepools"),
  nodeClass: kind(
    "karpenter.cluster.x-k8s.io/v1alpha1",
    "ClusterAPINodeClass",
    "clusterapinodeclasses",
  ),
  machine: kind("cluster.x-k8s.io/v1beta2", "Machine", "machines"),
  machineDeployment: kind("cluster.x-k8s.io/v1beta2", "MachineDeployment", "machinedeployments"),
};
