import { type Manifest, ofKind } from "./manifests.ts";
import type { ServiceAccount } from "./rbac.ts";

/** The fields of a shipped Deployment that the rig reads or extends. It keeps all others. */
interface Container {
  command?: string[];
  args?: string[];
  env?: { name: string }[];
  envFrom?: object[];
  ports?: { name?: string; containerPort: number }[];
  volumeMounts?: { name: string }[];
  securityContext?: object;
}

interface Volume {
  name: string;
  configMap?: { name: string };
  secret?: { secretName: string };
}

interface Spec {
  selector: { matchLabels: Record<string, string> };
  template: {
    metadata?: { labels?: Record<string, string> };
    spec: { containers: Container[]; volumes?: Volume[]; tolerations?: object[] };
  };
}

export interface PodSpec {
  containers: object[];
  volumes: Volume[];
  [field: string]: unknown;
}

/** What the rig adds to a controller's pod. `Text` may be a value that Pulumi has yet to learn. */
export interface Overrides<Text = string> {
  args: Text[];
  env: Record<string, Text>;
  /** Each is mounted at `mountPath(secret)`. */
  secrets: string[];
  /** A Secret whose keys `args` and `env` refer to, as $(KEY). */
  secretEnv?: string;
}

/** On a Deployment: its `Overrides`, from which a test makes other pods of that controller. */
export const overridesAnnotation = "rig.karpenter.sh/overrides";
export const nonRootUser = 65532;
export const componentLabel = "rig.karpenter.sh/component";
export const revisionLabel = "rig.karpenter.sh/revision";
/** Core's suite reads the provider's log from the container of this name. */
export const containerName = "controller";
const realNode = "node-role.kubernetes.io/control-plane";

export function mountPath(secret: string): string {
  return `/rig/${secret}`;
}

/** A controller's Deployment: the one that it ships, or else a plain one. */
export class Blueprint {
  readonly name: string;
  /** The shipped objects other than the Deployment. */
  readonly others: Manifest[];
  private readonly spec: Spec;
  private readonly container: Container;

  constructor(
    private readonly component: string,
    private readonly account: ServiceAccount,
    shipped: Manifest[],
  ) {
    const [deployment] = ofKind(shipped, "Deployment");
    this.name = deployment?.metadata.name ?? account.name;
    this.others = shipped
      .filter((object) => object !== deployment)
      .map((object) => ({
        ...object,
        metadata: { namespace: account.namespace, ...object.metadata },
      }));
    const securityContext = { runAsUser: nonRootUser, allowPrivilegeEscalation: false };
    this.spec = (deployment?.spec as Spec | undefined) ?? {
      selector: { matchLabels: { [componentLabel]: component } },
      template: { spec: { containers: [{ securityContext }] } },
    };
    this.container = this.spec.template.spec.containers[0] ?? {};
  }

  /** Where a wrapped binary must be for the container's command to find it. */
  get entrypoint(): string {
    return this.container.command?.[0] ?? `/${this.component}`;
  }

  /** A port that the container declares is kept, as its probes and Service rely on it. */
  port(purpose: string, otherwise: number): number {
    const declared = this.container.ports?.find(({ name }) => name?.includes(purpose));
    return declared?.containerPort ?? otherwise;
  }

  pod<Text>(image: Text, { args, env, secrets, secretEnv }: Overrides<Text>): PodSpec {
    const { containers, volumes = [], tolerations = [], ...pod } = this.spec.template.spec;
    const { volumeMounts = [], env: ownEnv = [], envFrom = [] } = this.container;
    // Drop volumes whose Secret or ConfigMap is not shipped. They are for the management
    // kubeconfig, which the rig mounts itself.
    const unbacked = volumes.filter((volume) => !this.isBacked(volume)).map(({ name }) => name);
    const kept = <T extends { name: string }>(list: T[]): T[] =>
      list.filter(({ name }) => !unbacked.includes(name));
    const controller = {
      ...this.container,
      name: containerName,
      image,
      imagePullPolicy: "IfNotPresent",
      args: [...(this.container.args ?? []), ...args],
      env: [
        ...ownEnv.filter(({ name }) => !(name in env)),
        ...Object.entries(env).map(([name, value]) => ({ name, value })),
      ],
      ...(secretEnv && { envFrom: [...envFrom, { secretRef: { name: secretEnv } }] }),
      volumeMounts: [
        ...kept(volumeMounts),
        ...secrets.map((name) => ({ name, mountPath: mountPath(name), readOnly: true })),
      ],
    };
    return {
      ...pod,
      serviceAccountName: this.account.name,
      containers: [controller, ...containers.slice(1)],
      volumes: [
        ...kept(volumes),
        ...secrets.map((name) => ({ name, secret: { secretName: name } })),
      ],
      // Pin it to the real node. A hollow node would report the pod as Running without running it.
      nodeSelector: { [realNode]: "" },
      tolerations: [...tolerations, { key: realNode, operator: "Exists" }],
    };
  }

  /** One replica at a time, since the rig turns leader election off. */
  deploymentSpec(pod: PodSpec, revision: unknown): object {
    const { metadata } = this.spec.template;
    const labels = {
      "app.kubernetes.io/instance": this.account.name,
      ...metadata?.labels,
      [componentLabel]: this.component,
      [revisionLabel]: revision,
    };
    return {
      ...this.spec,
      replicas: 1,
      strategy: { type: "Recreate" },
      template: { metadata: { ...metadata, labels }, spec: pod },
    };
  }

  private isBacked({ configMap, secret }: Volume): boolean {
    const source = configMap?.name ?? secret?.secretName;
    return !source || this.others.some(({ metadata }) => metadata.name === source);
  }
}
