import type { Settings } from "../../../lib/settings.ts";
import { readSuiteDefaults } from "../../../lib/suite-defaults.ts";
import { type Kind, kinds, type Resource } from "./objects.ts";

/** Core's suite marks what it makes with this label. Ours does too, so one sweep clears both. */
export const testLabel = "testing/cluster";
const labels = { [testLabel]: "unspecified" };

type Manifest = Resource & Kind & { spec?: object };

export function nodeClass(name: string): Manifest {
  const { apiVersion, kind } = kinds.nodeClass;
  return { apiVersion, kind, metadata: { name, labels }, spec: {} };
}

/** A NodePool for the NodeClass of the same name. */
export function nodePool(name: string, disruption: object, more: object[] = []): Manifest {
  const { apiVersion, kind } = kinds.nodePool;
  const requirements = [
    { key: "kubernetes.io/os", operator: "In", values: ["linux"] },
    { key: "karpenter.sh/capacity-type", operator: "In", values: ["on-demand"] },
    ...more,
  ];
  const nodeClassRef = {
    group: kinds.nodeClass.apiVersion.split("/")[0],
    kind: kinds.nodeClass.kind,
    name,
  };
  return {
    apiVersion,
    kind,
    metadata: { name, labels },
    spec: {
      disruption: { budgets: [{ nodes: "100%" }], ...disruption },
      template: {
        metadata: { labels },
        spec: { expireAfter: "Never", requirements, nodeClassRef },
      },
    },
  };
}

export function suiteNodeClass(settings: Settings): Manifest {
  return readSuiteDefaults(settings).nodeClass ?? nodeClass("default");
}

export function nodeClassKind(settings: Settings): Kind {
  const { apiVersion, kind } = suiteNodeClass(settings);
  return { apiVersion, kind };
}

export function suiteNodePool(settings: Settings, spec: string): Manifest {
  // These specs count on one 1-CPU pod to a node, and see to that only for core's own provider.
  const small = settings.shapes.filter(({ cpu }) => cpu > 1 && cpu < 2).map(({ name }) => name);
  const sized =
    spec.startsWith("CapacityBuffer ") && small.length > 0
      ? [{ key: "node.kubernetes.io/instance-type", operator: "In", values: small }]
      : [];
  const disruption = { consolidationPolicy: "WhenEmptyOrUnderutilized", consolidateAfter: "Never" };
  return readSuiteDefaults(settings).nodePool ?? nodePool("default", disruption, sized);
}

/**
 * A pod that needs a node to itself, on any shape. Not by a host port: for those, core v1.5.0 makes
 * one NodeClaim at a time, and there would be no burst.
 */
export function lonePod(name: string): Manifest {
  const container = {
    name: "pause",
    image: "registry.k8s.io/pause:3.10",
    resources: { requests: { cpu: "50m" } },
  };
  const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "default", labels },
    spec: {
      containers: [container],
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
      automountServiceAccountToken: false,
      terminationGracePeriodSeconds: 0,
    },
  };
}
