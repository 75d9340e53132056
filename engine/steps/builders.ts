import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import { oneOf, type Requirement } from "../../lib/kubernetes/selectors.ts";
import type { Settings } from "../../lib/settings/index.ts";
import { capacityType, instanceType, os, type Taint } from "../../lib/settings/shape.ts";
import { type Kind, kinds, type NodePoolSpec, owned, testLabel } from "../cluster/objects.ts";
import type { SuiteDefaults } from "./defaults.ts";

const labels = { [testLabel]: "unspecified" };

/** A copy of the user's NodeClass, or else an empty one. */
export function nodeClass(name: string, defaults: SuiteDefaults = {}): Manifest {
  const { metadata, ...rest } = defaults.nodeClass ?? {
    ...kinds.nodeClass,
    metadata: {},
    spec: {},
  };
  return owned({ ...rest, metadata: { ...metadata, name } });
}

export function nodeClassRef(name: string, { apiVersion, kind }: Kind = kinds.nodeClass): object {
  return { group: apiVersion.split("/")[0], kind, name };
}

function templateOf({ nodePool: given }: SuiteDefaults): NodePoolSpec["template"] {
  return (given?.spec as NodePoolSpec | undefined)?.template;
}

/** Those of the user's NodePool, or else Linux on demand. A given one replaces any on its key. */
export function requirementsWith(
  given: Requirement[],
  defaults: SuiteDefaults = {},
): Requirement[] {
  const usual = templateOf(defaults)?.spec?.requirements ?? [
    oneOf(os, "linux"),
    oneOf(capacityType, "on-demand"),
  ];
  if (given.length === 0) return usual;
  // A test that narrows the choice may leave fewer values than a `minValues` asks for.
  const kept = usual
    .filter(({ key }) => !given.some((each) => each.key === key))
    .map(({ key, operator, values }) => ({ key, operator, values }));
  return [...kept, ...given];
}

export interface NodePoolOptions {
  requirements?: Requirement[];
  /** By default no node is consolidated, and no budget holds a disruption back. */
  disruption?: object;
  taints?: Taint[];
  limits?: Record<string, string | number>;
  /** The default is Never. */
  expireAfter?: string;
  /** Makes it a static NodePool. */
  replicas?: number;
}

/** A NodePool for the NodeClass of the same name, with the node template of the user's NodePool. */
export function nodePool(
  name: string,
  options: NodePoolOptions = {},
  defaults: SuiteDefaults = {},
): Manifest {
  const {
    requirements = [],
    disruption,
    taints,
    limits,
    expireAfter = "Never",
    replicas,
  } = options;
  const { metadata, spec } = templateOf(defaults) ?? {};
  return owned({
    ...kinds.nodePool,
    metadata: { name },
    spec: {
      disruption: { budgets: [{ nodes: "100%" }], consolidateAfter: "Never", ...disruption },
      limits,
      replicas,
      template: {
        metadata: { ...metadata, labels: { ...metadata?.labels, ...labels } },
        spec: {
          ...spec,
          ...(taints && { taints }),
          expireAfter,
          requirements: requirementsWith(requirements, defaults),
          nodeClassRef: nodeClassRef(name, defaults.nodeClass),
        },
      },
    },
  });
}

export function suiteNodeClass(given: SuiteDefaults): Manifest {
  return given.nodeClass ?? nodeClass("default");
}

export function suiteNodePool(
  given: SuiteDefaults,
  settings: Settings,
  needsSmallNodes = false,
): Manifest {
  const small = settings.shapes.filter(({ cpu }) => cpu > 1 && cpu < 2).map(({ name }) => name);
  const requirements = needsSmallNodes && small.length > 0 ? [oneOf(instanceType, ...small)] : [];
  const disruption = { consolidationPolicy: "WhenEmptyOrUnderutilized" };
  return given.nodePool ?? nodePool("default", { disruption, requirements });
}

export interface PodOptions {
  /** What each pod requests. The default is 50m. */
  cpu?: string;
  limits?: Record<string, string | number>;
  nodeSelector?: Record<string, string>;
  /** Further fields of the pod's spec, such as `tolerations`. */
  spec?: object;
}

/** A Deployment. Not bare pods: Kubernetes sometimes evicts a pod over a taint that Karpenter has just removed. */
export function deployment(name: string, replicas: number, options: PodOptions = {}): Manifest {
  const { cpu = "50m", limits, nodeSelector } = options;
  const container = {
    name: "pause",
    image: "registry.k8s.io/pause:3.10",
    resources: { requests: { cpu }, limits },
  };
  const spec = {
    containers: [container],
    nodeSelector,
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 0,
    ...options.spec,
  };
  const own = { ...labels, app: name };
  return owned({
    ...kinds.deployment,
    metadata: { name, namespace: "default" },
    spec: {
      replicas,
      selector: { matchLabels: own },
      template: { metadata: { labels: own }, spec },
    },
  });
}

/**
 * A Deployment whose pods each need a node to themselves, on any shape. Not by a host port: for those,
 * core v1.5.0 makes one NodeClaim at a time, and there would be no burst.
 */
export function lonePods(name: string, replicas: number, options: PodOptions = {}): Manifest {
  const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  return deployment(name, replicas, { ...options, spec: { affinity, ...options.spec } });
}
