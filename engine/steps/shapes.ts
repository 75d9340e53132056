import {
  type LabelSelector,
  meets,
  type Requirement,
  selects,
} from "../../lib/kubernetes/selectors.ts";
import { catalogueCluster, nodeLabelsOf } from "../../lib/kubernetes/shapes.ts";
import { workerName } from "../../lib/kubernetes/topology.ts";
import { deploymentNameOf, isUntainted, type Shape } from "../../lib/settings/shape.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { requirementsWith } from "./builders.ts";
import type { TestContext } from "./context.ts";
import type { SuiteDefaults } from "./defaults.ts";

export function selectorOf({ nodeClass }: SuiteDefaults): LabelSelector | undefined {
  const spec = nodeClass?.spec as { scalableResourceSelector?: LabelSelector } | undefined;
  return spec?.scalableResourceSelector;
}

/** The shapes with no taint that the NodeClass selects, and that a NodePool with these requirements may launch. */
export function shapesAllowed(
  { stack: { settings }, world }: Pick<StackConnection, "stack" | "world">,
  defaults: SuiteDefaults,
  given: Requirement[] = [],
): Shape[] {
  const selector = selectorOf(defaults);
  const requirements = requirementsWith(given, defaults);
  return settings.shapes.filter(isUntainted).filter((shape) => {
    const plain = deploymentNameOf(shape);
    const name = settings.clusterClass ? workerName(catalogueCluster, plain) : plain;
    const own = world.machineDeployments.list().find(({ metadata }) => metadata.name === name);
    const labels = nodeLabelsOf(shape);
    return (
      (!selector || selects(selector, own?.metadata.labels ?? {})) &&
      // Karpenter adds a label that the shape lacks.
      requirements.every((each) => !(each.key in labels) || meets(labels, each))
    );
  });
}

/** The shapes that the test's NodePools may launch for a pod with no toleration. */
export function usableShapes(context: TestContext, requirements: Requirement[] = []): Shape[] {
  return shapesAllowed(context, context.selection.defaults, requirements);
}

/** The first such shape that is on demand and fits. Skips the test if there is none. */
export function needShape(
  context: TestContext,
  what: string,
  fits: (shape: Shape) => boolean,
): Shape {
  return (
    usableShapes(context).find((shape) => shape.capacityType === "on-demand" && fits(shape)) ??
    context.skip(`It needs an on-demand shape with no taint, and with ${what}.`)
  );
}

/** The first shape that any provider can launch several times. */
export function plainShape(context: TestContext): Shape {
  return needShape(context, "no min and a max of 5 or more", ({ min, max }) => !min && max >= 5);
}
