import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import type { Settings } from "../../lib/settings/index.ts";
import type { SuiteDefaults } from "../run/suite-defaults.ts";
import { kinds, type Requirement, testLabel } from "../observe/objects.ts";

const labels = { [testLabel]: "unspecified" };

/** Marks an object as a test's, so that the clean-up deletes it. */
export function owned(object: Manifest): Manifest {
  const { metadata } = object;
  return { ...object, metadata: { ...metadata, labels: { ...metadata.labels, ...labels } } };
}

export function nodeClass(name: string): Manifest {
  return owned({ ...kinds.nodeClass, metadata: { name }, spec: {} });
}

export function nodeClassRef(name: string): object {
  const { apiVersion, kind } = kinds.nodeClass;
  return { group: apiVersion.split("/")[0], kind, name };
}

export const usualRequirements = [
  { key: "kubernetes.io/os", operator: "In", values: ["linux"] },
  { key: "karpenter.sh/capacity-type", operator: "In", values: ["on-demand"] },
];

/** A NodePool for the NodeClass of the same name. Of two requirements on one key, the given one stands. */
export function nodePool(name: string, disruption: object, given: Requirement[] = []): Manifest {
  const usual = usualRequirements.filter(({ key }) => !given.some((each) => each.key === key));
  const requirements = [...usual, ...given];
  return owned({
    ...kinds.nodePool,
    metadata: { name },
    spec: {
      disruption: { budgets: [{ nodes: "100%" }], ...disruption },
      template: {
        metadata: { labels },
        spec: { expireAfter: "Never", requirements, nodeClassRef: nodeClassRef(name) },
      },
    },
  });
}

export function suiteNodeClass(given: SuiteDefaults): Manifest {
  return given.nodeClass ?? nodeClass("default");
}

export function suiteNodePool(given: SuiteDefaults, settings: Settings, spec: string): Manifest {
  // These specs assume that a node fits one 1-CPU pod, and limit the node's size only on KWOK.
  const small = settings.shapes.filter(({ cpu }) => cpu > 1 && cpu < 2).map(({ name }) => name);
  const sized =
    spec.startsWith("CapacityBuffer ") && small.length > 0
      ? [{ key: "node.kubernetes.io/instance-type", operator: "In", values: small }]
      : [];
  const disruption = { consolidationPolicy: "WhenEmptyOrUnderutilized", consolidateAfter: "Never" };
  return given.nodePool ?? nodePool("default", disruption, sized);
}

/**
 * Pods that each need a node to themselves, on any shape. Not by a host port: for those, core v1.5.0
 * makes one NodeClaim at a time, and there would be no burst. Not bare pods either: Kubernetes
 * sometimes evicts a pod over a taint that Karpenter has just removed.
 */
export function lonePods(
  name: string,
  replicas: number,
  {
    cpu = "50m",
    limits,
    nodeSelector,
  }: { cpu?: string; limits?: object; nodeSelector?: object } = {},
): Manifest {
  const container = {
    name: "pause",
    image: "registry.k8s.io/pause:3.10",
    resources: { requests: { cpu }, limits },
  };
  const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } };
  const spec = {
    containers: [container],
    nodeSelector,
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 0,
  };
  return owned({
    ...kinds.deployment,
    metadata: { name, namespace: "default" },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}
