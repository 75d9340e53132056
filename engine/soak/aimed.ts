// Left to chance, a given fault seldom falls on a launch or a deletion. These cases take each in turn.
import fc from "fast-check";
import {
  type FaultKind,
  faultKinds,
  resources,
  type Step,
  stepFields,
  type StepKind,
  type StepList,
} from "../steps/list/schema.ts";
import {
  allowing,
  mostNodes,
  moveOf,
  nodesAtRest,
  someReplicas,
  stepOf,
  waitForConsequence,
  waitForRest,
} from "./moves.ts";
import type { Swarm } from "./swarm.ts";

interface Aim {
  fault: FaultKind;
  resource?: string;
  operation: "launch" | "deletion";
}

/** Every aim once, in any order. */
export function aimsOf(leftOut: readonly StepKind[]): fc.Arbitrary<Aim[]> {
  const aims = faultKinds
    .filter((fault) => !leftOut.includes(fault))
    .flatMap((fault) =>
      "resource" in stepFields[fault].shape
        ? resources.map((resource) => ({ fault, resource }))
        : [{ fault }],
    )
    .flatMap((each): Aim[] => [
      { ...each, operation: "launch" },
      { ...each, operation: "deletion" },
    ]);
  return fc.shuffledSubarray(aims, { minLength: aims.length });
}

/** The fault begins just before the operation, and lasts through one more move of the swarm's, if any. */
export function aimedList(
  { fault, resource, operation }: Aim,
  given: Swarm,
): fc.Arbitrary<StepList> {
  // With two shapes, a fault of one could miss.
  const swarm = { ...given, hasBothShapes: false };
  const { demands, changes, maxSize } = swarm;
  const others = nodesAtRest(swarm, someReplicas(mostNodes - 1));
  const isLaunch = operation === "launch";
  const action = fc.constantFrom(...(isLaunch ? demands : (["deleteNodeClaim"] as const)));
  const untilHit = fc.constant([allowing("requestHit")]);
  const move = action.chain((kind) =>
    fc.tuple(
      stepOf(kind, swarm, { replicas: fc.constant(mostNodes) }),
      fc.oneof(resource ? untilHit : waitForConsequence(kind), waitForRest(10, 40)),
    ),
  );
  const further = fc.constantFrom(...demands, ...changes).chain((kind) => moveOf(kind, swarm));
  const none = fc.constant<Step[]>([]);
  return fc
    .tuple(
      isLaunch ? fc.oneof(others, none) : others,
      stepOf(fault, swarm, { resource: fc.constant(resource) }),
      move,
      fc.oneof({ weight: 2, arbitrary: further }, none),
    )
    .map((parts) => ({ maxSize, steps: parts.flat(2) }));
}
