import { oneOf, type Requirement } from "../../../lib/kubernetes/selectors.ts";
import { instanceType, maxSizeAnnotation, type Shape } from "../../../lib/settings/shape.ts";
import { deploymentLabel, kinds, labelOf, type Resource } from "../../cluster/objects.ts";
import { nodePool } from "../builders.ts";
import { Claims } from "../claims.ts";
import type { TestContext } from "../context.ts";
import { Management, withNoDrain } from "../management.ts";
import { createNodePool } from "../provisioning.ts";
import {
  nodePoolSteps,
  requestFaults,
  type ShapeName,
  shapeNames,
  type StepList,
} from "./schema.ts";

export type ShapeChoice = ShapeName | "any";

/** More than any list can ask for. */
const roomy = 500;
export const poolName = "steps";

/** What a list of steps works on: shapes of its own, a NodePool, and what it has asked for so far. */
export class Fixture {
  /** The replicas of the Deployment for each choice of shape. */
  readonly pods = new Map<ShapeChoice, number>();
  /** The shapes whose launches have been made to fail. A provider may withhold those for minutes. */
  readonly failedShapes = new Set<ShapeName>();
  /** Those of the Machines that have gone. */
  readonly goneProviderIds = new Set<string>();
  hasNodePool: boolean;
  private names = 0;

  private constructor(
    readonly context: TestContext,
    readonly management: Management,
    readonly claims: Claims,
    private readonly shapes: Map<ShapeName, Shape>,
    private readonly list: StepList,
  ) {
    this.hasNodePool = list.steps.some(({ kind }) => nodePoolSteps.includes(kind));
    context.world.machines.onChange(({ spec: { providerID } }, isGone) => {
      if (providerID && isGone) this.goneProviderIds.add(providerID);
    }, context.signal);
  }

  static async prepare(context: TestContext, list: StepList): Promise<Fixture> {
    const { faults } = context;
    const { steps, maxSize: max = roomy } = list;
    const management = new Management(context);
    if (steps.some(({ kind }) => requestFaults.includes(kind))) await faults.provider.intercept();
    // Without it, a Machine that is deleted as its kubelet registers leaves a Node for good.
    faults.machines.removeNodesOfGoneMachines();
    const shapes = new Map<ShapeName, Shape>();
    const hasBoth = steps.some((step) => "shape" in step && step.shape !== "a");
    for (const name of shapeNames.slice(0, hasBoth ? 2 : 1)) {
      const options = { machineAnnotations: withNoDrain };
      shapes.set(name, await management.addShape({ name: `shape-${name}`, max }, {}, options));
    }
    const fixture = new Fixture(context, management, await Claims.of(context), shapes, list);
    if (fixture.hasNodePool)
      await createNodePool(context, poolName, { requirements: fixture.requirementsOf("any") });
    return fixture;
  }

  shape(name: ShapeName): Shape {
    return this.shapes.get(name) as Shape;
  }

  owns(machine: Resource): boolean {
    return [...this.shapes.values()].some(({ name }) => labelOf(machine, deploymentLabel) === name);
  }

  /** Whether a step asks Cluster API for Machines of this one's shape, so that it may not be the provider's. */
  mayHaveOrdered(machine: Resource): boolean {
    return this.list.steps.some(
      (step) =>
        (step.kind === "rollOut" || step.kind === "setReplicas") &&
        labelOf(machine, deploymentLabel) === this.shape(step.shape).name,
    );
  }

  private shapesOf(choice: ShapeChoice): ShapeName[] {
    return choice === "any" ? [...this.shapes.keys()] : [choice];
  }

  requirementsOf(choice: ShapeChoice): Requirement[] {
    return [oneOf(instanceType, ...this.shapesOf(choice).map((name) => this.shape(name).name))];
  }

  /** Whether any correct provider would have a node for such a pod. */
  canRun(choice: ShapeChoice): boolean {
    return this.hasNodePool && this.shapesOf(choice).some((name) => !this.failedShapes.has(name));
  }

  freshName(stem: string): string {
    return `${stem}-${++this.names}`;
  }

  /** Does not wait for it to be Ready, as a fault may be keeping the provider from that. */
  async needNodePool(): Promise<void> {
    if (this.hasNodePool) return;
    const { world, selection } = this.context;
    const options = { requirements: this.requirementsOf("any") };
    await world.workload.create(nodePool(poolName, options, selection.defaults));
    this.hasNodePool = true;
  }

  /** Which pod gets the last place of a full shape is core's choice, so the last check has room for all. */
  async liftMaxSize(): Promise<void> {
    if (!this.list.maxSize) return;
    const metadata = { annotations: { [maxSizeAnnotation]: `${roomy}` } };
    for (const { name } of this.shapes.values())
      await this.management.patch(kinds.machineDeployment, name, { metadata });
  }
}

export function podsName(choice: ShapeChoice): string {
  return `pods-${choice}`;
}
