import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../observe/activity.ts";

/** How a spec went on the reference provider. `scripts/record-specs.ts` writes the table. */
interface SpecFacts {
  seconds: number;
  launches: boolean;
}

export const specFactsPath = join(import.meta.dirname, "spec-times.json");
export const specFacts: ReadonlyMap<string, SpecFacts> = new Map(
  Object.entries(JSON.parse(readFileSync(specFactsPath, "utf8")) as Record<string, SpecFacts>),
);

export function usualSeconds(spec: string): number | undefined {
  return specFacts.get(spec)?.seconds;
}

/** Why a pass of this spec shows nothing, if that is so. */
export function vacuity(
  spec: string,
  { sawNodeClaim, suiteDeletedNodeClaim }: Pick<Activity, "sawNodeClaim" | "suiteDeletedNodeClaim">,
): string | undefined {
  if (spec === "Integration CRD Hash should have NodePool hash") {
    return "Its Eventually has no Should, so it asserts nothing.";
  }
  if (spec.endsWith("NodeClaim based on resource requests"))
    return "Its Expect on the node's size has no matcher. The nodeclaim-mismatch invariant checks that.";
  if (spec.includes("if it references a NodeClass") && suiteDeletedNodeClaim)
    return "It read the NodeClaim from a cache that had yet to see it. The suite's clean-up deleted it, not the provider.";
  return specFacts.get(spec)?.launches && !sawNodeClaim
    ? "No NodeClaim was made, where the reference provider makes some."
    : undefined;
}
