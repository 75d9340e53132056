import { badInput, RigError } from "../../lib/errors.ts";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import { operators, selects } from "../../lib/kubernetes/selectors.ts";
import { memberLabel } from "../../lib/settings/shape.ts";
import { isUntainted } from "../../lib/settings/shape.ts";
import type { StackConnection } from "../cluster/connection.ts";
import type { NodePoolSpec } from "../cluster/objects.ts";
import type { SuiteDefaults } from "../steps/defaults.ts";
import { selectorOf, shapesAllowed } from "../steps/shapes.ts";

type Stack = Pick<StackConnection, "stack" | "world">;

/** Refuses a NodeClass or a NodePool of the user's with which no provider could pass. */
export async function checkDefaults(stack: Stack, defaults: SuiteDefaults): Promise<void> {
  const { nodeClass, nodePool } = defaults;
  const { settings, isExistingCluster } = stack.stack;
  const ofClass =
    nodeClass &&
    ((await refusalOf(stack, nodeClass)) ??
      (!isExistingCluster && emptySelection(stack, defaults)));
  if (ofClass) throw badInput(`defaultNodeclass: ${ofClass} Correct ${settings.defaultNodeclass}.`);
  const ofPool =
    nodePool &&
    ((await refusalOf(stack, nodePool)) ?? (!isExistingCluster && whyNoPodRuns(stack, defaults)));
  if (ofPool) throw badInput(`defaultNodepool: ${ofPool} Correct ${settings.defaultNodepool}.`);
}

async function refusalOf({ world }: Stack, object: Manifest): Promise<string | undefined> {
  if (!(await world.workload.serves(object)))
    return `This provider does not serve the kind ${object.kind} of ${object.apiVersion}.`;
  const metadata = { ...object.metadata, name: "rig-dry-run" };
  try {
    await world.workload.create({ ...object, metadata }, { dryRun: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof RigError)) throw error;
    return `${error.message.replace(metadata.name, () => object.metadata.name)}.`;
  }
}

function emptySelection({ world }: Stack, defaults: SuiteDefaults): string | undefined {
  const selector = selectorOf(defaults);
  const members = world.machineDeployments
    .list()
    .map(({ metadata }) => metadata.labels ?? {})
    .filter((labels) => memberLabel in labels);
  if (!selector || members.some((labels) => selects(selector, labels))) return undefined;
  const pairs = members.flatMap((labels) => Object.entries(labels).map((pair) => pair.join("=")));
  return (
    `Its selector, ${JSON.stringify(selector)}, selects no MachineDeployment. ` +
    `These labels exist: ${[...new Set(pairs)].sort().join(", ")}. A shape's \`labels\` add more.`
  );
}

function whyNoPodRuns(stack: Stack, defaults: SuiteDefaults): string | undefined {
  const { spec = {} } = (defaults.nodePool?.spec as NodePoolSpec | undefined)?.template ?? {};
  const { requirements = [], taints = [], startupTaints = [] } = spec;
  // Not every provider's CRD has this rule.
  const at = requirements.findIndex(({ operator }) => !operators.includes(operator));
  if (at >= 0)
    return `spec.template.spec.requirements[${at}].operator is "${requirements[at]?.operator}": use one of ${operators.join(", ")}.`;
  const taint = [...taints, ...startupTaints].find((each) => !isUntainted({ taints: [each] }));
  if (taint) return `It has the taint ${taint.key}, which the tests neither tolerate nor remove.`;
  if (shapesAllowed(stack, defaults).length > 0) return undefined;
  const asked = requirements.map(({ key, operator, values = [] }) =>
    [key, operator, ...values].join(" "),
  );
  return `No untainted shape that the NodeClass selects meets its requirements: ${asked.join("; ")}.`;
}
