import type { Subject } from "../../lib/stack/description.ts";

const gates = {
  StaticCapacity: /^StaticCapacity /,
  CapacityBuffer: /^CapacityBuffer /,
  NodeRepair: / Repair Policy /,
};

/** These block a Node's registration by a label of its NodeClaim's. */
const needsNodeLabels = /replacement node never registers|after the registration timeout/;

/** Why no provider could pass this spec as the stack is set up. A setting that is not known is no reason. */
export function unmetNeed(
  spec: string,
  { featureGates, awaitNodeLabels }: Subject,
): string | undefined {
  const [gate] = Object.entries(gates).find(([, pattern]) => pattern.test(spec)) ?? [];
  if (gate && featureGates && !featureGates[gate])
    return `The ${gate} gate is off. Give --feature-gates ${gate}=true.`;
  if (needsNodeLabels.test(spec) && awaitNodeLabels === false)
    return "Nodes do not register with their NodeClaim's labels. That needs --await-node-labels, and a provider that passes them on.";
  return undefined;
}
