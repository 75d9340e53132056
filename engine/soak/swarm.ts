// Each case turns on only a few kinds of step, so that those meet each other often.
import fc from "fast-check";
import {
  type ActionKind,
  actionKinds,
  type FaultKind,
  faultKinds,
  nodePoolSteps,
  type StepKind,
} from "../steps/list/schema.ts";

/** What one case is made of. */
export interface Swarm {
  demands: ActionKind[];
  changes: ActionKind[];
  faults: FaultKind[];
  hasBothShapes: boolean;
  maxSize?: number;
}

export const demands: ActionKind[] = ["scalePods", "createNodeClaim"];

export function swarmOf(leftOut: readonly StepKind[]): fc.Arbitrary<Swarm> {
  const usable = <T extends StepKind>(kinds: T[]): T[] =>
    kinds.filter((kind) => !leftOut.includes(kind));
  const rare = actionKinds.filter((kind) => ![...demands, "deleteNodeClaim"].includes(kind));
  return fc
    .record({
      demands: fc.subarray(demands, { minLength: 1 }),
      // Launches and deletions are all that a provider does, so most cases have both.
      deletes: fc.constantFrom(true, true, false),
      changes: fc.subarray(usable(rare), { maxLength: 2 }),
      faults: fc
        .constantFrom(0, 1, 1, 2, 2)
        .chain((length) =>
          fc.subarray(usable(faultKinds), { minLength: length, maxLength: length }),
        ),
      hasBothShapes: fc.constantFrom(false, false, false, true),
      maxSize: fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, fc.constantFrom(1, 2)),
    })
    .map(({ demands, deletes, changes, ...rest }) => ({
      demands: changes.some((kind) => nodePoolSteps.includes(kind)) ? ["scalePods"] : demands,
      changes: deletes ? ["deleteNodeClaim", ...changes] : changes,
      ...rest,
    }));
}
