// Which steps may follow which.
import { type FaultKind, isFault, type Step, type StepKind } from "./schema.ts";

const restarts: StepKind[] = ["killProvider", "restartProvider", "crashAfterWrite"];

/** A provider cannot start while its watches are held, nor twice at once. */
function clashes(fault: FaultKind, kind: StepKind): boolean {
  const pair: StepKind[] = [fault, kind];
  const restarting = pair.filter((each) => restarts.includes(each)).length;
  return fault === kind || restarting + Number(pair.includes("holdWatches")) === 2;
}

/** The faults that are in force after these steps. */
export function faultsAfter(steps: readonly Step[]): FaultKind[] {
  const inForce = new Set<FaultKind>();
  for (const step of steps) {
    if (isFault(step)) inForce.add(step.kind);
    if (step.kind === "end") inForce.delete(step.fault);
  }
  return [...inForce];
}

/** Why this step cannot follow those, if it cannot. */
export function mistakeAfter(earlier: readonly Step[], step: Step): string | undefined {
  const inForce = faultsAfter(earlier);
  if (step.kind === "end" && !inForce.includes(step.fault))
    return `${step.fault} is not in force here, so it cannot end. Begin it in an earlier step.`;
  const other = inForce.find((fault) => clashes(fault, step.kind));
  return other && `${step.kind} cannot come while ${other} is in force. Put "end: ${other}" first.`;
}

export function isInOrder(steps: readonly Step[]): boolean {
  return steps.every((step, index) => !mistakeAfter(steps.slice(0, index), step));
}
