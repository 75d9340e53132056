// The ways to make a list of steps shorter.
import { faultsAfter, isInOrder } from "../steps/list/order.ts";
import { isAction, type Step, type StepList } from "../steps/list/schema.ts";

/** What a shorter list leaves out. */
export type Cut = (Step | "maxSize")[];

/** The second half, each kind of step, each action with its wait, and then each step, the last first. */
export function cutsOf({ steps }: StepList): Cut[] {
  const kinds = new Set(steps.map(({ kind }) => kind).toReversed());
  const ofKinds = [...kinds].map((kind) => steps.filter((step) => step.kind === kind));
  const moves = steps.flatMap((step, index) => {
    const next = steps[index + 1];
    return next?.kind === "allow" && isAction(step) ? [[step, next]] : [];
  });
  return [
    steps.slice(Math.ceil(steps.length / 2)),
    ...ofKinds.filter(({ length }) => length > 1),
    ...moves.toReversed(),
    ...steps.map((step) => [step]).toReversed(),
    ["maxSize"],
  ];
}

/** A fault's end goes with it. Nothing if the cut changes nothing, or leaves no list that could fail. */
export function without({ maxSize, steps: all }: StepList, cut: Cut): StepList | undefined {
  const steps: Step[] = [];
  for (const step of all)
    if (!cut.includes(step) && (step.kind !== "end" || faultsAfter(steps).includes(step.fault)))
      steps.push(step);
  const list = { maxSize: cut.includes("maxSize") ? undefined : maxSize, steps };
  const isShorter = steps.length < all.length || list.maxSize !== maxSize;
  const asksForMachines = steps.some(
    (step) => step.kind === "createNodeClaim" || "replicas" in step,
  );
  return isShorter && asksForMachines && isInOrder(steps) ? list : undefined;
}
