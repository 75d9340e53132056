// Random lists of steps. Each case turns on only a few kinds, so that those meet each other often.
import fc from "fast-check";
import { isInOrder } from "../steps/list/order.ts";
import {
  type ActionKind,
  actionKinds,
  type FaultKind,
  faultKinds,
  nodePoolSteps,
  refusalCodes,
  resources,
  type State,
  type Step,
  stepFields,
  type StepKind,
  type StepList,
} from "../steps/list/schema.ts";

/** What one case is made of. */
interface Swarm {
  demands: ActionKind[];
  changes: ActionKind[];
  faults: FaultKind[];
  hasBothShapes: boolean;
  maxSize?: number;
}

const demands: ActionKind[] = ["scalePods", "createNodeClaim"];
const mostNodes = 3;

const launch: State[] = ["scaledUp", "machineCreated", "nodeClaimLaunched"];
const replacement: State[] = ["machineDeleted", "machineCreated", "nodeClaimDeleted"];

/** What each action leads to. The next step may wait for one, and so fall in the middle of it. */
const consequences: Record<ActionKind, State[]> = {
  scalePods: ["nodeClaimCreated", ...launch],
  createNodeClaim: launch,
  deleteNodeClaim: ["scaledDown", "machineDeleted"],
  changeNodePool: ["nodeClaimCreated", "nodeClaimDeleted"],
  deleteNodePool: ["nodeClaimDeleted", "scaledDown"],
  consolidate: ["nodeClaimDeleted"],
  rollOut: replacement,
  remediate: replacement,
  deleteMachine: replacement,
  setReplicas: replacement,
  failMachine: ["nodeClaimDeleted", "machineDeleted"],
  restartProvider: ["rest"],
};

/** Core looks for nodes to disrupt every ten seconds, and then waits 15. */
const disruptions: StepKind[] = ["changeNodePool", "consolidate"];

function allowing(state: State, seconds?: number): Step {
  return { kind: "allow", ...stepFields.allow.parse({ state, seconds }) };
}

function swarmOf(leftOut: readonly StepKind[]): fc.Arbitrary<Swarm> {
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
      maxSize: fc.constantFrom(undefined, undefined, undefined, undefined, 1, 2),
    })
    .map(({ demands, deletes, changes, ...rest }) => ({
      demands: changes.some((kind) => nodePoolSteps.includes(kind)) ? ["scalePods"] : demands,
      changes: deletes ? ["deleteNodeClaim", ...changes] : changes,
      ...rest,
    }));
}

function stepOf(kind: ActionKind | FaultKind, swarm: Swarm, leastReplicas = 0): fc.Arbitrary<Step> {
  const choices = demands.includes(kind as ActionKind) ? ["a", "b", "any"] : ["a", "b"];
  const mostReplicas = kind === "setReplicas" ? (swarm.maxSize ?? 2) : mostNodes;
  const values: Record<string, fc.Arbitrary<unknown>> = {
    shape: fc.constantFrom(...(swarm.hasBothShapes ? choices : ["a"])),
    replicas: fc.integer({ min: leastReplicas, max: mostReplicas }),
    which: fc.constantFrom("oldest", "newest"),
    resource: fc.constantFrom(...resources),
    code: fc.constantFrom(...refusalCodes),
    times: fc.constantFrom(1, 3),
  };
  const fields = Object.keys(stepFields[kind].shape).map((key) => [key, values[key]]);
  return fc
    .record(Object.fromEntries(fields) as typeof values)
    .map((own) => ({ kind, ...own }) as Step);
}

/** An action, and what the next one waits for. */
function moveOf(kind: ActionKind, swarm: Swarm, leastReplicas?: number): fc.Arbitrary<Step[]> {
  const seconds = disruptions.includes(kind) ? 30 : undefined;
  const waits = fc.oneof(
    { weight: 3, arbitrary: fc.constant([]) },
    {
      weight: 5,
      arbitrary: fc.constantFrom(...consequences[kind]).map((state) => [allowing(state, seconds)]),
    },
    // Under a fault there is no rest, so this gives the provider time to try again.
    {
      weight: 3,
      arbitrary: fc.constantFrom(10, 10, 40).map((length) => [allowing("rest", length)]),
    },
  );
  return fc.tuple(stepOf(kind, swarm, leastReplicas), waits).map(([step, wait]) => [step, ...wait]);
}

function listOf(swarm: Swarm): fc.Arbitrary<StepList> {
  const { demands, changes, faults, maxSize } = swarm;
  const demand = fc.constantFrom(...demands);
  const settled = fc
    .array(
      demand.chain((kind) => stepOf(kind, swarm, 1)),
      { minLength: 1, maxLength: 2 },
    )
    .map((steps) => [...steps, allowing("rest", 30)]);
  const further = fc
    .array(fc.constantFrom(...demands, ...changes), {
      minLength: changes.length > 0 ? 0 : 1,
      maxLength: 2,
    })
    .chain((more) =>
      fc.shuffledSubarray([...changes, ...more], { minLength: changes.length + more.length }),
    )
    .chain((kinds) => fc.tuple(...kinds.map((kind) => moveOf(kind, swarm))));
  const first = demand.chain((kind) => moveOf(kind, swarm, 1));
  // Either nodes are up before anything else happens, or the first launch is itself disturbed.
  const outline = fc.oneof(
    { weight: 3, arbitrary: fc.tuple(settled, further) },
    {
      weight: 2,
      arbitrary: fc
        .tuple(first, further)
        .map(([one, more]): [Step[], Step[][]] => [[], [one, ...more]]),
    },
  );
  return outline.chain(([opening, moves]) => {
    const place = fc.integer({ min: 0, max: moves.length - 1 });
    const spans = faults.map((kind) =>
      fc.record({
        kind: fc.constant(kind),
        begin: stepOf(kind, swarm),
        places: fc.tuple(place, place),
      }),
    );
    return fc.tuple(...spans).map((chosen) => ({
      maxSize,
      steps: [
        ...opening,
        ...moves.flatMap((move, index): Step[] => [
          ...chosen.flatMap(({ begin, places }) => (Math.min(...places) === index ? begin : [])),
          ...move,
          // After the last step every fault ends anyway.
          ...chosen
            .filter(({ places }) => Math.max(...places) === index && index < moves.length - 1)
            .map(({ kind }): Step => ({ kind: "end", fault: kind })),
        ]),
      ],
    }));
  });
}

/** The list of this number, from 1. It depends on nothing but the arguments. */
export function generateCase(
  seed: number,
  number: number,
  leftOut: readonly StepKind[] = [],
): StepList {
  const lists = swarmOf(leftOut)
    .chain(listOf)
    .filter(({ steps }) => isInOrder(steps));
  const [list] = fc.sample(lists, { seed, path: `${number}`, numRuns: 1, unbiased: true }) as [
    StepList,
  ];
  // Steps are told apart by identity, and fast-check may give one object twice.
  return { ...list, steps: list.steps.map((step) => ({ ...step })) };
}
