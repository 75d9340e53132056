import { readFileSync } from "node:fs";
import { join } from "node:path";

/** How a spec went on the reference provider. `scripts/record-specs.ts` writes the table. */
interface SpecFacts {
  seconds: number;
  launches: boolean;
}

export const specFactsPath = join(import.meta.dirname, "spec-facts.json");
export const specFacts: ReadonlyMap<string, SpecFacts> = new Map(
  Object.entries(JSON.parse(readFileSync(specFactsPath, "utf8")) as Record<string, SpecFacts>),
);

export function usualSeconds(spec: string): number | undefined {
  return specFacts.get(spec)?.seconds;
}

/** Why a pass of this spec shows nothing, if that is so. */
export function vacuity(spec: string, sawNodeClaim: boolean): string | undefined {
  if (spec === "Integration CRD Hash should have NodePool hash") {
    return "Its Eventually has no Should, so it asserts nothing.";
  }
  return specFacts.get(spec)?.launches && !sawNodeClaim
    ? "No NodeClaim was made, where the reference provider makes some."
    : undefined;
}
