// When a spec cannot pass, and when its pass shows nothing.
import type { Subject } from "../../lib/stack/description.ts";
import type { Activity } from "../observe/activity.ts";
import { factsOfSpec } from "./spec-facts.ts";

/** Why no provider could pass this spec as the stack is set up. A setting that is not known is no reason. */
export function unmetNeed(
  spec: string,
  { featureGates, awaitNodeLabels }: Subject,
): string | undefined {
  const { gate, needsNodeLabels } = factsOfSpec(spec);
  if (gate && featureGates && !featureGates[gate])
    return `The ${gate} gate is off. Give --feature-gates ${gate}=true.`;
  if (needsNodeLabels && awaitNodeLabels === false)
    return "Nodes do not register with their NodeClaim's labels. That needs --await-node-labels, and a provider that passes them on.";
  return undefined;
}

/** Why a pass of this spec shows nothing, if that is so. */
export function vacuity(
  spec: string,
  { sawNodeClaim, suiteDeletedNodeClaim }: Pick<Activity, "sawNodeClaim" | "suiteDeletedNodeClaim">,
): string | undefined {
  const { vacuous, mayMissItsNodeClaim, launches } = factsOfSpec(spec);
  if (vacuous) return vacuous;
  if (mayMissItsNodeClaim && suiteDeletedNodeClaim)
    return "It read the NodeClaim from a cache that had yet to see it. The suite's clean-up deleted it, not the provider.";
  return launches && !sawNodeClaim
    ? "No NodeClaim was made, where the reference provider makes some."
    : undefined;
}
