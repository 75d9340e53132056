// Left to chance, a given fault seldom falls on a launch or a deletion. These cases take each in turn.
import fc from "fast-check";
import {
  type ActionKind,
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

const nothing = fc.constant<Step[]>([]);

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

/** The fault begins just before the operation or, if `isLate`, in the middle of it. */
export function aimedList(aim: Aim, given: Swarm, isLate: boolean): fc.Arbitrary<StepList> {
  // With two shapes, a fault of one could miss.
  const swarm = { ...given, hasBothShapes: false };
  const others = nodesAtRest(swarm, someReplicas(mostNodes - 1));
  return fc
    .tuple(
      aim.operation === "launch" ? fc.oneof(others, nothing) : others,
      disturbed(aim, swarm, isLate),
      sequel(aim, swarm),
    )
    .map((parts) => ({ maxSize: swarm.maxSize, steps: parts.flat() }));
}

function disturbed(aim: Aim, swarm: Swarm, isLate: boolean): fc.Arbitrary<Step[]> {
  const { fault, resource, operation } = aim;
  const actions: ActionKind[] = operation === "launch" ? swarm.demands : ["deleteNodeClaim"];
  const untilHit = fc.constant([allowing("requestHit")]);
  return fc.constantFrom(...actions).chain((kind) =>
    fc
      .record({
        begin: stepOf(fault, swarm, { resource: fc.constant(resource) }),
        action: stepOf(kind, swarm, { replicas: fc.constant(mostNodes) }),
        midway: waitForConsequence(kind),
        wait: fc.oneof(resource ? untilHit : waitForConsequence(kind), waitForRest(10, 40)),
      })
      .map(({ begin, action, midway, wait }) =>
        isLate ? [action, ...midway, begin, ...wait] : [begin, action, ...wait],
      ),
  );
}

/** One more move under the fault, or one after it: some damage shows only in the next launch or deletion. */
function sequel({ fault }: Aim, swarm: Swarm): fc.Arbitrary<Step[]> {
  const meanwhile = fc
    .constantFrom(...swarm.demands, ...swarm.changes)
    .chain((kind) => moveOf(kind, swarm));
  const afterwards = fc
    .constantFrom<ActionKind[]>("createNodeClaim", "createNodeClaim", "deleteNodeClaim")
    .chain((kind) => stepOf(kind, swarm))
    .map((step): Step[] => [{ kind: "end", fault }, allowing("rest"), step]);
  return fc.oneof(
    { weight: 2, arbitrary: meanwhile },
    { weight: 2, arbitrary: afterwards },
    nothing,
  );
}
