import { isAction, isFault, type Step } from "./schema.ts";

/** For each step that was begun, in order: whether it acted on something, hit a request, or saw its state. */
export type Effects = Map<Step, boolean>;

/** The actions and faults that found nothing to act on. */
export function idleSteps(effects: Effects): Step[] {
  return [...effects.keys()].filter(
    (step) => (isAction(step) || isFault(step)) && !effects.get(step),
  );
}
