import { modules } from "../toolchain/versions.ts";
import type { Manifest } from "./manifests.ts";

interface Stub {
  apiVersion: string;
  apiGroup: string;
  kind: string;
  status: object;
}

const version = "v1alpha1";

function stub(role: string, kind: string, status: object): Stub {
  const apiGroup = `${role}.cluster.x-k8s.io`;
  return { apiVersion: `${apiGroup}/${version}`, apiGroup, kind, status };
}

/**
 * What Cluster API wants for a cluster that exists already, and for kubelets that need no bootstrap.
 * None has a controller: its status is its schema's default.
 */
export const stubs = {
  controlPlane: stub("controlplane", "AdoptedControlPlane", {
    // Without this Cluster API does not watch Nodes.
    initialization: { controlPlaneInitialized: true },
    // Without this it neither drains nor deletes them.
    externalManagedControlPlane: true,
    // Without this a topology gets no workers.
    version: modules.kubernetes.version,
  }),
  infrastructure: stub("infrastructure", "AdoptedInfrastructure", {
    initialization: { provisioned: true },
  }),
  bootstrap: stub("bootstrap", "HollowConfig", {
    initialization: { dataSecretCreated: true },
    dataSecretName: "unused",
  }),
};

const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

function crd(group: string, kind: string, properties: object): Manifest {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: "object", properties: { spec: anything, ...properties } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, labels: { "cluster.x-k8s.io/v1beta2": version } },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

/** Each stub's CRD, and that of its template for a ClusterClass. */
export const stubCrds: Manifest[] = Object.values(stubs).flatMap(({ apiGroup, kind, status }) => [
  crd(apiGroup, kind, { status: { ...anything, default: status } }),
  crd(apiGroup, `${kind}Template`, {}),
]);
