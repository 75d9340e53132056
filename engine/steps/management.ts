import { messageOf, RigError } from "../../lib/errors.ts";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import {
  annotationsOf,
  kubemarkOptionsOf,
  memberLabel,
  memberLabelsOf,
} from "../../lib/kubernetes/shapes.ts";
import { parseShape, type ShapeInput } from "../../lib/settings/index.ts";
import type { Shape } from "../../lib/settings/shape.ts";
import { machineNamespace as namespace } from "../../lib/stack/description.ts";
import { waitFor } from "../../lib/wait.ts";
import type { Client } from "../cluster/client.ts";
import {
  clusterLabel,
  deploymentLabel,
  hasCondition,
  type Kind,
  kinds,
  type Node,
  owned,
  type Resource,
} from "../cluster/objects.ts";
import { stallsIn } from "../observe/stalls.ts";
import type { TestContext } from "./context.ts";
import { plainShape } from "./shapes.ts";

/** The Cluster that the stack adopted. */
export const adoptedCluster = "workload";

/** Creates and deletes Cluster API objects for a test. The clean-up deletes whatever it creates. */
export class Management {
  readonly client: Client;

  constructor(private readonly context: TestContext) {
    this.client = context.world.management ?? context.skip("It needs the management cluster.");
  }

  async create(...objects: Manifest[]): Promise<void> {
    for (const object of objects) await this.client.create(owned(object));
  }

  get<T extends Resource>(kind: Kind, name: string): Promise<T | undefined> {
    return this.client.get<T>(kind, name, namespace);
  }

  patch(kind: Kind, name: string, changes: object): Promise<void> {
    return this.client.patch(kind, { metadata: { name, namespace } }, changes);
  }

  delete(kind: Kind, name: string): Promise<void> {
    return this.client.delete(kind, { metadata: { name, namespace } });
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

  /**
   * Adds a member MachineDeployment, like the stack's plain shape but for these fields. Its kubelets
   * never await labels, which would stall a rollout.
   */
  async addShape(
    fields: Partial<ShapeInput> & { name: string },
    annotations: Record<string, string> = {},
  ): Promise<Shape> {
    const { world, stack, signal, skip } = this.context;
    if (stack.isExistingCluster) skip("It would add a MachineDeployment to a cluster of your own.");
    const plain = plainShape(this.context);
    // The user's NodeClass may select by the plain shape's labels.
    const own = {
      price: undefined,
      reserved: undefined,
      ...fields,
      labels: { ...plain.labels, ...fields.labels },
    };
    const shape = parseShape({ ...plain, ...own });
    const { name } = shape;
    const model = world.machineDeployments
      .list()
      .find(({ metadata }) => memberLabel in (metadata.labels ?? {}))?.spec.template;
    if (!model) throw new RigError("The catalogue has no member MachineDeployment to copy.");
    const { clusterName } = model.spec;
    const labels = { [clusterLabel]: clusterName, [deploymentLabel]: name };
    const spec = { ...(await this.machineSpec()), kubemarkOptions: kubemarkOptionsOf(shape) };
    await this.create(
      {
        ...kinds.kubemarkMachineTemplate,
        metadata: { name, namespace },
        spec: { template: { spec } },
      },
      {
        ...kinds.machineDeployment,
        metadata: {
          name,
          namespace,
          labels: memberLabelsOf(shape),
          annotations: { ...annotationsOf(shape), ...annotations },
        },
        spec: {
          clusterName,
          selector: { matchLabels: labels },
          template: {
            metadata: { labels },
            spec: { ...model.spec, infrastructureRef: { ...model.spec.infrastructureRef, name } },
          },
        },
      },
    );
    const hasSet = (): true | string =>
      world.machineSets
        .list()
        .some(({ metadata }) => metadata.labels?.[deploymentLabel] === name) || "it has none";
    await waitFor(`the MachineSet of ${name}`, hasSet, { seconds: 30, signal }).catch(
      (error: unknown) => {
        throw new RigError(messageOf(error));
      },
    );
    return shape;
  }

  /** Has Cluster API replace every Machine of a MachineDeployment. Their loss is no violation. */
  async rollOut(name: string): Promise<void> {
    const { world, invariants } = this.context;
    for (const { metadata } of world.machines.list())
      if (metadata.labels?.[deploymentLabel] === name) invariants.excuseLossOf(metadata.name);
    const after = new Date(Date.now() - 1000);
    await this.patch(kinds.machineDeployment, name, { spec: { rollout: { after } } });
  }

  /** Lets a second Cluster stand for the workload cluster. */
  async copySecretsFor(cluster: string): Promise<void> {
    for (const purpose of ["kubeconfig", "ca"]) {
      const original = await this.get(kinds.secret, `${adoptedCluster}-${purpose}`);
      const labels = { [clusterLabel]: cluster };
      const metadata = { name: `${cluster}-${purpose}`, namespace, labels };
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
}
