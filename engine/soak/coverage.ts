import type { SoakResult } from "../record/soak.ts";
import { faultsAfter } from "../steps/list/order.ts";
import type { Effects } from "../steps/list/effects.ts";
import {
  actionKinds,
  faultKinds,
  isAction,
  isFault,
  type Step,
  type StepKind,
} from "../steps/list/schema.ts";

const kinds: StepKind[] = [...actionKinds, ...faultKinds];

function pairOf(...both: [StepKind, StepKind]): string {
  return both.sort().join(" + ");
}

/** Counts the cases in which each kind of step took effect, and each pair of kinds met. */
export class Coverage {
  private readonly steps = new Map(kinds.map((kind) => [kind, 0]));
  private readonly pairs = new Map(
    kinds.flatMap((one, index) => kinds.slice(index + 1).map((other) => [pairOf(one, other), 0])),
  );

  /** Two steps meet if the second comes while the first is in force, or before a rest has been seen. */
  add(effects: Effects): void {
    const taken: Step[] = [];
    const [kindsTaken, met] = [new Set<StepKind>(), new Set<string>()];
    let unsettled: StepKind[] = [];
    for (const [step, hadEffect] of effects) {
      if (!hadEffect) continue;
      taken.push(step);
      if ("state" in step && step.state === "rest") unsettled = faultsAfter(taken);
      if (!isAction(step) && !isFault(step)) continue;
      for (const earlier of unsettled) met.add(pairOf(earlier, step.kind));
      unsettled.push(step.kind);
      kindsTaken.add(step.kind);
    }
    for (const [kind, cases] of this.steps)
      if (kindsTaken.has(kind)) this.steps.set(kind, cases + 1);
    for (const [pair, cases] of this.pairs) if (met.has(pair)) this.pairs.set(pair, cases + 1);
  }

  counts(): Pick<SoakResult, "steps" | "pairs"> {
    return { steps: Object.fromEntries(this.steps), pairs: Object.fromEntries(this.pairs) };
  }
}
