import { CheckFailed, messageOf, RigError } from "../../lib/errors.ts";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import {
  bootstrapSecretOf,
  machineDeploymentOf,
  providerIdsOf,
} from "../../lib/kubernetes/machine-deployment.ts";
import { ofOtherCluster, otherCluster } from "../../lib/kubernetes/neighbours.ts";
import { stubs } from "../../lib/kubernetes/stubs.ts";
import { hasBuiltInKubemark, parseShape, type ShapeInput } from "../../lib/settings/index.ts";
import { deploymentNameOf, memberLabel, type Shape } from "../../lib/settings/shape.ts";
import { machineNamespace } from "../../lib/stack/description.ts";
import { type Condition, waitFor } from "../../lib/wait.ts";
import type { Client } from "../cluster/client.ts";
import {
  clusterLabel,
  deletionMark,
  deploymentLabel,
  hasCondition,
  isOfMachineSet,
  type Kind,
  kinds,
  labelOf,
  type MachineDeployment,
  type Node,
  owned,
  type Resource,
} from "../cluster/objects.ts";
import { setReplicas } from "../cluster/world.ts";
import { stallsIn } from "../observe/stalls.ts";
import type { TestContext } from "./context.ts";
import { plainShape } from "./shapes.ts";

/** The Cluster that the stack adopted. */
export const adoptedCluster = "workload";

/** On a Machine, it has Cluster API delete it at once, whatever runs there. */
export const withNoDrain = { "machine.cluster.x-k8s.io/exclude-node-draining": "" };

/** On a Machine, it has a MachineHealthCheck take it for unhealthy. */
export const remediationMark = "cluster.x-k8s.io/remediate-machine";

/** The Cluster that a Management works on. */
interface Scope {
  namespace: string;
  cluster: string;
  /** It is somebody else's, so the provider must leave it alone. */
  isNeighbour?: boolean;
}

export interface ShapeOptions {
  /** Such as aws:///zone-a/{name}. With no {name}, every Machine gets the same. */
  providerIdFormat?: string;
  machineAnnotations?: Record<string, string>;
  /** The default is true. */
  isMember?: boolean;
}

/** Creates and deletes Cluster API objects for a test. The clean-up deletes whatever it creates. */
export class Management {
  readonly client: Client;

  constructor(
    private readonly context: TestContext,
    private readonly scope: Scope = { namespace: machineNamespace, cluster: adoptedCluster },
  ) {
    this.client = context.world.management ?? context.skip("It needs the management cluster.");
  }

  async create(...objects: Manifest[]): Promise<void> {
    for (const object of objects) await this.client.create(owned(object));
  }

  get<T extends Resource>(kind: Kind, name: string): Promise<T | undefined> {
    return this.client.get<T>(kind, name, this.scope.namespace);
  }

  patch(kind: Kind, name: string, changes: object): Promise<void> {
    return this.client.patch(
      kind,
      { metadata: { name, namespace: this.scope.namespace } },
      changes,
    );
  }

  delete(kind: Kind, name: string): Promise<void> {
    return this.client.delete(kind, { metadata: { name, namespace: this.scope.namespace } });
  }

  async needPools(): Promise<void> {
    if (await this.client.serves(kinds.kubemarkMachinePool)) return;
    this.context.skip("The Kubemark controller in the slot has no KubemarkMachinePool.");
  }

  /** What every machine of this stack has in its spec, such as where its hollow pod runs. */
  async machineSpec(): Promise<object> {
    type Template = Resource & { spec: { template: { spec: object } } };
    const [template] = await this.client.list<Template>(kinds.kubemarkMachineTemplate);
    return { ...template?.spec.template.spec, kubemarkOptions: undefined };
  }

  /** Adds a namespace whose Cluster stands for the workload cluster too. Shapes that are added to it get Nodes. */
  async addNamespace(namespace: string): Promise<Management> {
    const added = new Management(this.context, { namespace, cluster: adoptedCluster });
    const metadata = { name: adoptedCluster, namespace };
    const { apiVersion, apiGroup, kind } = stubs.controlPlane;
    const spec = { controlPlaneRef: { apiGroup, kind, name: metadata.name } };
    await this.needNamespace(namespace);
    await added.copySecretsFor(adoptedCluster);
    await this.create({ apiVersion, kind, metadata }, { ...kinds.cluster, metadata, spec });
    await this.platformTo(`initialize the Cluster in ${namespace}`, async () => {
      const cluster = await added.get(kinds.cluster, adoptedCluster);
      return (cluster && hasCondition(cluster, "ControlPlaneInitialized")) || "it has not";
    });
    return added;
  }

  /** Adds somebody else's Cluster. Any write of the provider's to a shape that is added to it is a violation. */
  async addCluster(cluster: string, namespace = cluster): Promise<Management> {
    await this.needNamespace(namespace);
    await this.create(otherCluster(cluster, namespace));
    return new Management(this.context, { namespace, cluster, isNeighbour: true });
  }

  /**
   * Adds a member MachineDeployment, like the stack's plain shape but for these fields. A null
   * removes an annotation. Its kubelets never await labels, which would stall a rollout.
   */
  async addShape(
    fields: Partial<ShapeInput> & { name: string },
    annotations: Record<string, string | null> = {},
    options: ShapeOptions = {},
  ): Promise<Shape> {
    const { world, stack, skip } = this.context;
    const { settings } = stack;
    const { namespace, cluster: clusterName, isNeighbour } = this.scope;
    const { providerIdFormat = settings.providerIdFormat, isMember = true } = options;
    this.needOwnStack();
    if (providerIdFormat && !hasBuiltInKubemark(settings))
      skip("It needs the built-in Kubemark controller.");
    const plain = plainShape(this.context);
    const shape = parseShape({
      ...plain,
      ...{
        deploymentName: undefined,
        price: undefined,
        reserved: undefined,
        annotations: undefined,
      },
      ...fields,
      // The user's NodeClass may select by the plain shape's labels.
      labels: { ...plain.labels, ...fields.labels },
      deploymentLabels: { ...plain.deploymentLabels, ...fields.deploymentLabels },
    });
    const { template, deployment } = machineDeploymentOf(shape, {
      ...{ namespace, clusterName, priceAnnotation: settings.priceAnnotation },
      replicas: shape.min ?? 0,
      machineSpec: await this.machineSpec(),
      machineAnnotations: { ...providerIdsOf(providerIdFormat), ...options.machineAnnotations },
      machineLabels: isNeighbour ? ofOtherCluster : undefined,
    });
    const { labels, annotations: derived } = deployment.metadata;
    deployment.metadata.labels = withoutNulls({
      ...labels,
      ...(isNeighbour && ofOtherCluster),
      ...(!isMember && { [memberLabel]: null }),
    });
    deployment.metadata.annotations = withoutNulls({ ...derived, ...annotations });
    await this.create(template, deployment);
    const { machineSets } = isNeighbour ? world.otherClusters : world;
    const name = deploymentNameOf(shape);
    await this.platformTo(
      `make the MachineSet of ${name}`,
      () => machineSets.list().some((set) => this.belongsTo(name, set)) || "it has none",
    );
    return shape;
  }

  /** Hands a shape's MachineDeployment to the provider, or takes it back. */
  setMember(shape: Shape, isMember: boolean): Promise<void> {
    const labels = { [memberLabel]: isMember ? "" : null };
    return this.patch(kinds.machineDeployment, deploymentNameOf(shape), { metadata: { labels } });
  }

  /** Has Cluster API replace every Machine of a MachineDeployment. Their loss is no violation. */
  async rollOut(name: string): Promise<void> {
    const { world, signal } = this.context;
    for (const machine of world.machines.list())
      if (this.belongsTo(name, machine)) this.haveReplaced(machine);
    // Until Cluster API has seen the change, a MachineSet that is now outdated may still grow.
    const outdated = world.machineSets.list().filter((set) => this.belongsTo(name, set));
    world.machines.onChange((machine) => {
      const owners = machine.metadata.ownerReferences?.map(({ uid }) => uid);
      if (outdated.some(({ metadata }) => owners?.includes(metadata.uid ?? "")))
        this.haveReplaced(machine);
    }, signal);
    const after = new Date(Date.now() - 1000);
    await this.patch(kinds.machineDeployment, name, { spec: { rollout: { after } } });
  }

  /** Has Cluster API replace a Machine as unhealthy, and waits until it has begun. Its loss is no violation. */
  async remediate(machine: Resource): Promise<void> {
    await this.markUnhealthy(machine);
    await this.deletionOf(machine);
  }

  /** The same, with no wait. */
  async markUnhealthy(machine: Resource): Promise<void> {
    const { name } = machine.metadata;
    const { namespace } = this.scope;
    this.haveReplaced(machine);
    const [clusterName, owner] = [clusterLabel, deploymentLabel].map((key) =>
      labelOf(machine, key),
    );
    await this.patch(kinds.machine, name, {
      metadata: { annotations: { [remediationMark]: "" } },
    });
    await this.create({
      ...kinds.machineHealthCheck,
      metadata: { name, namespace },
      spec: { clusterName, selector: { matchLabels: { [deploymentLabel]: owner } } },
    });
  }

  /** Removes a Machine for good behind the provider's back, with no drain. Its loss is no violation. */
  async remove(machine: Resource): Promise<void> {
    const { world, invariants } = this.context;
    const { name, namespace } = machine.metadata;
    const owner = labelOf(machine, deploymentLabel) ?? "";
    invariants.excuseLossOf(name, namespace);
    const annotations = { [deletionMark]: "", ...withNoDrain };
    await this.patch(kinds.machine, name, { metadata: { annotations } });
    const replicas = (await this.get<MachineDeployment>(kinds.machineDeployment, owner))?.spec
      .replicas;
    if (isOfMachineSet(machine)) await setReplicas(world, owner, (replicas ?? 1) - 1, namespace);
    // A provider may put replicas back.
    await this.delete(kinds.machine, name);
  }

  /** Lets a second Cluster stand for the workload cluster. */
  async copySecretsFor(cluster: string): Promise<void> {
    const { namespace } = this.scope;
    const namesFor = (owner: string): string[] => [
      `${owner}-kubeconfig`,
      `${owner}-ca`,
      bootstrapSecretOf(owner),
    ];
    for (const [index, name] of namesFor(adoptedCluster).entries()) {
      const original = await this.client.get(kinds.secret, name, machineNamespace);
      const labels = { [clusterLabel]: cluster };
      const metadata = { name: namesFor(cluster)[index] ?? name, namespace, labels };
      await this.create({ ...original, ...kinds.secret, metadata });
    }
  }

  /** Waits until a MachineDeployment or MachinePool has just this many Nodes, Ready and as `fits` wants. */
  async nodesOf(
    owner: string,
    count: number,
    fits: (node: Node) => true | string = () => true,
  ): Promise<Node[]> {
    const { world, signal } = this.context;
    const ownerLabels = [deploymentLabel, "cluster.x-k8s.io/pool-name"];
    let nodes: Node[] = [];
    const settled = (): true | string => {
      const machines = world.machines
        .list()
        .filter(({ metadata }) => ownerLabels.some((label) => metadata.labels?.[label] === owner));
      nodes = world.nodes.list().filter(({ metadata }) => metadata.name.startsWith(`${owner}-`));
      const ready = nodes.filter((node) => hasCondition(node, "Ready"));
      if ([machines, nodes, ready].every(({ length }) => length === count)) {
        return nodes.map(fits).find((verdict) => verdict !== true) ?? true;
      }
      const stalls = stallsIn(world).map(({ name, detail }) => `. ${name}: ${detail}`);
      return `${machines.length} Machines and ${nodes.length} Nodes, ${ready.length} Ready${stalls.join("")}`;
    };
    await waitFor(`${owner} to have ${count} Ready Node(s)`, settled, { seconds: 60, signal });
    return nodes;
  }

  private belongsTo(deployment: string, object: Resource): boolean {
    const { namespace } = object.metadata;
    return namespace === this.scope.namespace && labelOf(object, deploymentLabel) === deployment;
  }

  private haveReplaced(machine: Resource): void {
    const { invariants, skip } = this.context;
    if (!isOfMachineSet(machine))
      skip(
        "The provider makes Machines of no MachineSet, and Cluster API replaces no such Machine.",
      );
    invariants.excuseLossOf(machine.metadata.name, machine.metadata.namespace);
  }

  private deletionOf({ metadata: { name, uid } }: Resource): Promise<void> {
    const isLive = ({ metadata }: Resource): boolean =>
      metadata.uid === uid && !metadata.deletionTimestamp;
    const isDeleted = (): true | string =>
      !this.context.world.machines.list().some(isLive) || "it has not";
    return this.platformTo(`delete Machine ${name}`, isDeleted);
  }

  private needOwnStack(): void {
    const { stack, skip } = this.context;
    if (stack.isExistingCluster)
      skip("It would add Cluster API's objects to a cluster of your own.");
  }

  /** It is left in place, as a namespace takes long to go, and an empty one harms no test. */
  private async needNamespace(name: string): Promise<void> {
    this.needOwnStack();
    if (await this.client.get(kinds.namespace, name)) return;
    await this.client.create({ ...kinds.namespace, metadata: { name } });
  }

  /** A step that Cluster API does not take is no failure of the provider's. */
  private async platformTo(what: string, condition: Condition): Promise<void> {
    const options = { seconds: 30, signal: this.context.signal };
    await waitFor(`Cluster API to ${what}`, condition, options).catch((error: unknown) => {
      throw error instanceof CheckFailed ? new RigError(messageOf(error)) : error;
    });
  }
}

function withoutNulls(values: Record<string, string | null>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => (value === null ? [] : [[key, value]])),
  );
}
