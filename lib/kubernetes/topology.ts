import { machineNamespace as namespace } from "../stack/description.ts";
import { modules } from "../toolchain/versions.ts";
import type { Manifest } from "./manifests.ts";
import { stubs } from "./stubs.ts";

export const clusterApiVersion = "cluster.x-k8s.io/v1beta2";
export const kubemarkVersion = "infrastructure.cluster.x-k8s.io/v1alpha4";

/** All that tells the two kinds of worker apart. */
const workerKinds = {
  MachineDeployment: {
    field: "machineDeployments",
    selector: "machineDeploymentClass",
    template: "KubemarkMachineTemplate",
    topologyName: ".machineDeployment.topologyName",
  },
  MachinePool: {
    field: "machinePools",
    selector: "machinePoolClass",
    template: "KubemarkMachinePoolTemplate",
    topologyName: ".machinePool.topologyName",
  },
};
export type WorkerKind = keyof typeof workerKinds;

export interface Worker {
  kind: WorkerKind;
  name: string;
  /** Left out for one that Karpenter scales, as the topology would set it back. */
  replicas?: number;
  /** These go on its Machines too. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** In place of the Cluster's own. */
  kubemarkOptions?: object;
}

const workerClass = "hollow";
const variable = "kubemarkOptions";

/** The name of the MachineDeployment or MachinePool that a worker becomes. */
export function workerName(cluster: string, worker: string): string {
  return `${cluster}-${worker}`;
}

/** A ClusterClass whose one variable shapes the Nodes of every kind of worker, and its templates. */
export function clusterClass(
  name: string,
  kinds: WorkerKind[],
  machineSpec: object,
): { templates: Manifest[]; definition: Manifest } {
  const metadata = { name, namespace };
  const templates: Manifest[] = [];
  const from = (apiVersion: string, kind: string, spec = {}): { templateRef: object } => {
    templates.push({ apiVersion, kind, metadata, spec: { template: { spec } } });
    return { templateRef: { apiVersion, kind, name } };
  };
  const [infrastructure, controlPlane, bootstrap] = [
    stubs.infrastructure,
    stubs.controlPlane,
    stubs.bootstrap,
  ].map(({ apiVersion, kind }) => from(apiVersion, `${kind}Template`));

  const used = kinds.map((kind) => workerKinds[kind]);
  const workers = used.map(({ field, template, topologyName }) => {
    const naming = { template: workerName("{{ .cluster.name }}", `{{ ${topologyName} }}`) };
    const machines = from(kubemarkVersion, template, machineSpec);
    return [field, [{ class: workerClass, naming, bootstrap, infrastructure: machines }]] as const;
  });
  const definitions = used.map(({ selector, template }) => ({
    selector: {
      apiVersion: kubemarkVersion,
      kind: template,
      matchResources: { [selector]: { names: [workerClass] } },
    },
    jsonPatches: [{ op: "add", path: `/spec/template/spec/${variable}`, valueFrom: { variable } }],
  }));
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const spec = {
    infrastructure,
    controlPlane,
    workers: Object.fromEntries(workers),
    variables: [{ name: variable, required: true, schema: { openAPIV3Schema } }],
    patches: [{ name: variable, definitions }],
  };
  return {
    templates,
    definition: { apiVersion: clusterApiVersion, kind: "ClusterClass", metadata, spec },
  };
}

/** A Cluster of the ClusterClass of the same name. */
export function clusterOfClass(name: string, kubemarkOptions: object, workers: Worker[]): Manifest {
  const byKind = Object.entries(workerKinds).map(([kind, { field }]) => {
    const listed = workers.filter((worker) => worker.kind === kind).map(workerTopology);
    // An empty list is not valid. In a merge patch, null removes the list.
    return [field, listed.length > 0 ? listed : null] as const;
  });
  const topology = {
    classRef: { name },
    version: modules.kubernetes.version,
    variables: [{ name: variable, value: kubemarkOptions }],
    workers: Object.fromEntries(byKind),
  };
  const metadata = { name, namespace };
  return { apiVersion: clusterApiVersion, kind: "Cluster", metadata, spec: { topology } };
}

function workerTopology({ name, replicas, labels, annotations, kubemarkOptions }: Worker): object {
  return {
    class: workerClass,
    name,
    replicas,
    metadata: (labels ?? annotations) && { labels, annotations },
    variables: kubemarkOptions && { overrides: [{ name: variable, value: kubemarkOptions }] },
  };
}
