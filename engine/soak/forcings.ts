// A case that meets a race by chance seldom meets it again. One more fault may force that order.
import { isInOrder } from "../steps/list/order.ts";
import {
  isAction,
  isFault,
  type Step,
  type StepKind,
  type StepList,
} from "../steps/list/schema.ts";
import { allowing } from "./moves.ts";
import { demands } from "./swarm.ts";

/** What a busy host does by itself: it slows Cluster API, writes and caches, and so brings conflicts. */
const delays = [
  { kind: "pauseClusterApi" },
  { kind: "holdWrites", resource: "machines" },
  { kind: "holdWatches" },
  { kind: "refuseWrites", resource: "machines", code: 409, times: 3 },
] as Step[];

/** The list's own faults and maximum may have no part in the race, and only get in the way, so it is first tried without them. */
export function forcingsOf(list: StepList, leftOut: readonly StepKind[]): StepList[] {
  const steps = list.steps.filter((step) => !isFault(step) && step.kind !== "end");
  return [{ steps }, list].flatMap((each) => withDelays(each, leftOut));
}

/** The list with each delay over its last action: from before it, with a launch beside it, and from its middle. */
function withDelays(list: StepList, leftOut: readonly StepKind[]): StepList[] {
  const action = list.steps.findLast(isAction);
  if (!action) return [];
  const last = list.steps.lastIndexOf(action);
  const [before, after] = [list.steps.slice(0, last), list.steps.slice(last + 1)];
  const midway = allowing(demands.includes(action.kind) ? "machineCreated" : "machineDeleted");
  const launch: Step = { kind: "createNodeClaim", shape: "a" };
  const placings = [
    (delay: Step): Step[] => [delay, action, ...after],
    (delay: Step): Step[] => [delay, action, allowing("rest"), launch],
    (delay: Step): Step[] => [action, midway, delay, ...after],
  ];
  const usable = delays.filter(({ kind }) => !leftOut.includes(kind));
  return placings
    .flatMap((place) => usable.map((delay) => [...before, ...place(delay), allowing("rest")]))
    .filter(isInOrder)
    .map((steps) => ({ ...list, steps }));
}
