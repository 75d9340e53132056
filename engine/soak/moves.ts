// Random steps. A move is an action, and what the next one waits for.
import fc from "fast-check";
import {
  type ActionKind,
  type FaultKind,
  refusalCodes,
  resources,
  type State,
  type Step,
  stepFields,
  type StepKind,
} from "../steps/list/schema.ts";
import { demands, type Swarm } from "./swarm.ts";

/** The values that a step's fields may have, where not any will do. */
type Choices = Record<string, fc.Arbitrary<unknown>>;

export const mostNodes = 3;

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

export function allowing(state: State, seconds?: number): Step {
  return { kind: "allow", ...stepFields.allow.parse({ state, seconds }) };
}

export function stepOf(
  kind: ActionKind | FaultKind,
  swarm: Swarm,
  given: Choices = {},
): fc.Arbitrary<Step> {
  const shapes = demands.includes(kind as ActionKind) ? ["a", "b", "any"] : ["a", "b"];
  const choices: Choices = {
    shape: fc.constantFrom(...(swarm.hasBothShapes ? shapes : ["a"])),
    replicas: fc.nat(kind === "setReplicas" ? (swarm.maxSize ?? 2) : mostNodes),
    which: fc.constantFrom("oldest", "newest"),
    resource: fc.constantFrom(...resources),
    code: fc.constantFrom(...refusalCodes),
    times: fc.constantFrom(1, 3),
    ...given,
  };
  const fields = Object.keys(stepFields[kind].shape).map((key) => [key, choices[key]]);
  return fc.record(Object.fromEntries(fields) as Choices).map((own) => ({ kind, ...own }) as Step);
}

export function someReplicas(max = mostNodes): Choices {
  return { replicas: fc.integer({ min: 1, max }) };
}

export function waitForConsequence(kind: ActionKind): fc.Arbitrary<Step[]> {
  const seconds = disruptions.includes(kind) ? 30 : undefined;
  return fc.constantFrom(...consequences[kind]).map((state) => [allowing(state, seconds)]);
}

/** Under a fault there is no rest, so this gives the provider time to try again. */
export function waitForRest(...lengths: number[]): fc.Arbitrary<Step[]> {
  return fc.constantFrom(...lengths).map((seconds) => [allowing("rest", seconds)]);
}

export function moveOf(kind: ActionKind, swarm: Swarm, given?: Choices): fc.Arbitrary<Step[]> {
  const waits = fc.oneof(
    { weight: 3, arbitrary: fc.constant([]) },
    { weight: 5, arbitrary: waitForConsequence(kind) },
    { weight: 3, arbitrary: waitForRest(10, 10, 40) },
  );
  return fc.tuple(stepOf(kind, swarm, given), waits).map(([step, wait]) => [step, ...wait]);
}

/** Brings nodes up, and lets them come to rest. */
export function nodesAtRest(swarm: Swarm, given: Choices): fc.Arbitrary<Step[]> {
  const demand = fc.constantFrom(...swarm.demands).chain((kind) => stepOf(kind, swarm, given));
  return fc
    .array(demand, { minLength: 1, maxLength: 2 })
    .map((steps) => [...steps, allowing("rest", 30)]);
}
