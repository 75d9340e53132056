import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import type { Requirement } from "../../lib/kubernetes/selectors.ts";
import { stubs } from "../../lib/kubernetes/stubs.ts";
import { clusterApiVersion, kubemarkVersion } from "../../lib/kubernetes/topology.ts";
import type { Taint } from "../../lib/settings/shape.ts";

/** The fields of each kind that the tests read. */
export interface Resource {
  apiVersion?: string;
  kind?: string;
  metadata: {
    name: string;
    uid?: string;
    generation?: number;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    ownerReferences?: {
      apiVersion: string;
      kind: string;
      name: string;
      uid: string;
      controller?: boolean;
    }[];
    creationTimestamp?: Date;
    deletionTimestamp?: Date;
    resourceVersion?: string;
    managedFields?: { manager: string; subresource?: string; time?: Date; fieldsV1?: object }[];
  };
}

/** An object of any kind, with its metadata alone. */
export type Listed = Resource & Kind;

export interface Conditioned extends Resource {
  status?: {
    conditions?: {
      type: string;
      status: string;
      reason?: string;
      message?: string;
      observedGeneration?: number;
    }[];
  };
}

export interface NodeClaim extends Resource {
  spec?: { requirements?: Requirement[]; resources?: { requests?: Record<string, string> } };
  status?: Conditioned["status"] & { providerID?: string } & Partial<
      Record<"capacity" | "allocatable", Record<string, string>>
    >;
}

export interface NodePoolSpec {
  template?: {
    metadata?: { labels?: Record<string, string> };
    spec?: { requirements?: Requirement[]; taints?: Taint[]; startupTaints?: Taint[] };
  };
}

export interface Machine extends Conditioned {
  spec: { providerID?: string };
}

/** A MachineSet, or as much of a MachineDeployment. */
export interface Scalable extends Conditioned {
  spec: { replicas?: number; paused?: boolean };
  status?: Conditioned["status"] & { observedGeneration?: number };
}

export interface MachineDeployment extends Scalable {
  spec: Scalable["spec"] & {
    template?: {
      metadata?: Partial<Resource["metadata"]>;
      spec: { clusterName: string; infrastructureRef: object };
    };
  };
}

export interface Node extends Resource {
  status?: Conditioned["status"] &
    Partial<Record<"capacity" | "allocatable", Record<string, string>>> & {
      nodeInfo?: { kubeletVersion?: string };
    };
  spec?: { providerID?: string; taints?: Taint[]; unschedulable?: boolean };
}

type ContainerState = Partial<Record<"waiting" | "terminated", { message?: string }>>;

export interface Pod extends Resource {
  spec: { nodeName?: string };
  status?: {
    phase?: string;
    message?: string;
    conditions?: NonNullable<Conditioned["status"]>["conditions"];
    containerStatuses?: { state?: ContainerState; lastState?: ContainerState }[];
  };
}

export interface Event extends Resource {
  type: string;
  reason: string;
  message: string;
  involvedObject: { kind: string; name: string; uid?: string };
  source?: { component?: string };
  lastTimestamp?: Date;
  eventTime?: Date;
}

/** Core's suite marks what it makes with this label. The scenarios do too, so one clean-up serves both. */
export const testLabel = "testing/cluster";
/** The field manager of what a test creates, and not of what it patches. The ending names a test to the history. */
export const createdByTest = "rig-create.test";
export { clusterLabel, deploymentLabel } from "../../lib/kubernetes/machine-deployment.ts";

/** On a Machine, it says that this is the one to go when replicas comes down. */
export const deletionMark = "cluster.x-k8s.io/delete-machine";

/** Marks an object as a test's, so that the clean-up deletes it. */
export function owned(object: Manifest): Manifest {
  const { metadata } = object;
  return {
    ...object,
    metadata: { ...metadata, labels: { ...metadata.labels, [testLabel]: "unspecified" } },
  };
}

export function hasCondition({ status }: Conditioned, type: string): boolean {
  return status?.conditions?.some((each) => each.type === type && each.status === "True") ?? false;
}

export function labelOf(object: Resource | undefined, key: string): string | undefined {
  return object?.metadata.labels?.[key];
}

/** Whether a MachineSet made this Machine. A provider may make its own. */
export function isOfMachineSet({ metadata }: Resource): boolean {
  return metadata.ownerReferences?.some(({ kind }) => kind === "MachineSet") ?? false;
}

/** Only core's suite deletes in the foreground. */
export function isDeletedBySuite({ metadata }: Resource): boolean {
  return metadata.finalizers?.includes("foregroundDeletion") ?? false;
}

export function isRunning(pod: Pod): boolean {
  return pod.status?.phase === "Running" && !pod.metadata.deletionTimestamp;
}

export interface Kind {
  apiVersion: string;
  kind: string;
}

function kind(apiVersion: string, name: string): Kind {
  return { apiVersion, kind: name };
}

export const kinds = {
  pod: kind("v1", "Pod"),
  deployment: kind("apps/v1", "Deployment"),
  node: kind("v1", "Node"),
  event: kind("v1", "Event"),
  admissionPolicy: kind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"),
  nodeClaim: kind("karpenter.sh/v1", "NodeClaim"),
  nodePool: kind("karpenter.sh/v1", "NodePool"),
  nodeClass: kind("karpenter.cluster.x-k8s.io/v1alpha1", "ClusterAPINodeClass"),
  nodeOverlay: kind("karpenter.sh/v1alpha1", "NodeOverlay"),
  admissionPolicyBinding: kind(
    "admissionregistration.k8s.io/v1",
    "ValidatingAdmissionPolicyBinding",
  ),
  lease: kind("coordination.k8s.io/v1", "Lease"),
  secret: kind("v1", "Secret"),
  namespace: kind("v1", "Namespace"),
  cluster: kind(clusterApiVersion, "Cluster"),
  clusterClass: kind(clusterApiVersion, "ClusterClass"),
  machine: kind(clusterApiVersion, "Machine"),
  machineSet: kind(clusterApiVersion, "MachineSet"),
  machineDeployment: kind(clusterApiVersion, "MachineDeployment"),
  machineHealthCheck: kind(clusterApiVersion, "MachineHealthCheck"),
  machinePool: kind(clusterApiVersion, "MachinePool"),
  kubemarkMachine: kind(kubemarkVersion, "KubemarkMachine"),
  kubemarkMachineTemplate: kind(kubemarkVersion, "KubemarkMachineTemplate"),
  kubemarkMachinePool: kind(kubemarkVersion, "KubemarkMachinePool"),
};

/** What the scenarios create in the management cluster, in the order of deletion. */
export const sweptManagementKinds = [
  kinds.machineHealthCheck,
  kinds.machineDeployment,
  kinds.machinePool,
  kinds.kubemarkMachinePool,
  kinds.cluster,
  kinds.clusterClass,
  kinds.kubemarkMachineTemplate,
  kind(kubemarkVersion, "KubemarkMachinePoolTemplate"),
  ...Object.values(stubs).map((stub) => kind(stub.apiVersion, `${stub.kind}Template`)),
  kind(stubs.controlPlane.apiVersion, stubs.controlPlane.kind),
  kinds.secret,
];

/** What core's suite creates, in the order of deletion: owners and blockers come first. */
export const sweptKinds = [
  kinds.admissionPolicyBinding,
  kinds.admissionPolicy,
  kind("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer"),
  kinds.deployment,
  kind("apps/v1", "DaemonSet"),
  kind("policy/v1", "PodDisruptionBudget"),
  kinds.pod,
  kinds.nodePool,
  kinds.nodeClaim,
  kinds.node,
  kinds.nodeOverlay,
  ...["LimitRange", "PodTemplate", "PersistentVolumeClaim", "PersistentVolume"].map((name) =>
    kind("v1", name),
  ),
  kind("scheduling.k8s.io/v1", "PriorityClass"),
  kind("storage.k8s.io/v1", "StorageClass"),
];

/** Cluster API leaves an object with this annotation alone. */
export const pausedAnnotation = "cluster.x-k8s.io/paused";

/** Kubemark has found no capacity for it. That is final, even once the fault has ended. */
export function hasFailedToLaunch({ status }: Machine): boolean {
  return Boolean(status?.conditions?.some(({ reason }) => reason === "InsufficientCapacity"));
}
