// The steps that a *.steps.yaml file may have. See docs/steps.md.
import { z } from "zod";

/** The one of these names that differs from the given one only in letter case, or else the given one. */
export function inOwnCase<T>(given: T, names: readonly string[]): T | string {
  const folded = typeof given === "string" && given.trim().toLowerCase();
  return names.find((name) => name.toLowerCase() === folded) ?? given;
}

function oneOf<const T extends readonly string[]>(names: T): z.ZodType<T[number]> {
  const rule = `use one of ${names.join(", ")}`;
  return z.preprocess((given) => inOwnCase(given, names), z.enum(names, rule));
}

function unquoted<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((given) => (/^\d+$/.test(String(given)) ? Number(given) : given), schema);
}

function within(min: number, max: number): z.ZodType<number> {
  const rule = `use a whole number from ${min} to ${max}`;
  return unquoted(z.int(rule).min(min, rule).max(max, rule));
}

export const shapeNames = ["a", "b"] as const;
export type ShapeName = (typeof shapeNames)[number];
export const resources = ["machines", "machinedeployments", "nodeclaims"] as const;
export const refusalCodes = [409, 429, 500] as const;
export const states = [
  "rest",
  "nodeClaimCreated",
  "nodeClaimLaunched",
  "nodeClaimDeleted",
  "machineCreated",
  "machineDeleted",
  "scaledUp",
  "scaledDown",
  "requestHit",
] as const;
export type State = (typeof states)[number];

const mostReplicas = 20;
const shape = oneOf(shapeNames).default("a");
const shapeOrAny = oneOf([...shapeNames, "any"]).default("a");
const which = oneOf(["oldest", "newest"]).default("oldest");
const resource = oneOf(resources).default("machines");
const replicas = within(0, mostReplicas);

/** Each is over once it has been done. A step's first field may be given by itself, as in `scalePods: 2`. */
const actions = {
  scalePods: z.strictObject({ replicas, shape: shapeOrAny }),
  createNodeClaim: z.strictObject({ shape: shapeOrAny }),
  deleteNodeClaim: z.strictObject({ which }),
  changeNodePool: z.strictObject({}),
  deleteNodePool: z.strictObject({}),
  consolidate: z.strictObject({}),
  rollOut: z.strictObject({ shape }),
  remediate: z.strictObject({ which }),
  deleteMachine: z.strictObject({ which }),
  setReplicas: z.strictObject({ replicas, shape }),
  failMachine: z.strictObject({ which }),
  restartProvider: z.strictObject({}),
};

/** Each lasts until its `end`, or else until after the last step. */
const faults = {
  pauseClusterApi: z.strictObject({}),
  pauseShape: z.strictObject({ shape }),
  holdLaunches: z.strictObject({ shape }),
  failLaunches: z.strictObject({ shape }),
  holdDeletions: z.strictObject({ shape }),
  blockRegistration: z.strictObject({}),
  killProvider: z.strictObject({}),
  holdWatches: z.strictObject({}),
  holdWrites: z.strictObject({ resource }),
  refuseWrites: z.strictObject({
    resource,
    code: unquoted(z.literal(refusalCodes, "use 409, 429 or 500")).default(409),
    times: within(1, 100).default(1),
  }),
  loseReply: z.strictObject({ resource }),
  crashAfterWrite: z.strictObject({ resource }),
};

export type ActionKind = keyof typeof actions;
export type FaultKind = keyof typeof faults;
export const actionKinds = Object.keys(actions) as ActionKind[];
export const faultKinds = Object.keys(faults) as FaultKind[];

export const stepFields = {
  ...actions,
  ...faults,
  end: z.strictObject({ fault: oneOf(faultKinds) }),
  waitFor: z.strictObject({ state: oneOf(states), seconds: within(1, 600).default(30) }),
  allow: z.strictObject({ state: oneOf(states), seconds: within(1, 600).default(10) }),
};

export type StepKind = keyof typeof stepFields;
export type Step<K extends StepKind = StepKind> = {
  [Each in K]: { kind: Each } & Omit<z.output<(typeof stepFields)[Each]>, "kind">;
}[K];

export function isFault(step: Step): step is Step<FaultKind> {
  return step.kind in faults;
}

export function isAction(step: Step): step is Step<ActionKind> {
  return step.kind in actions;
}

/** These put the provider behind the rig's proxy. */
export const requestFaults: readonly StepKind[] = [
  "holdWatches",
  "holdWrites",
  "refuseWrites",
  "loseReply",
  "crashAfterWrite",
];

/** These need a provider that the rig can restart. */
export const providerSteps: readonly StepKind[] = [
  ...requestFaults,
  "killProvider",
  "restartProvider",
];

export const nodePoolSteps: readonly StepKind[] = [
  "scalePods",
  "changeNodePool",
  "deleteNodePool",
  "consolidate",
];

export const stepsFormatVersion = 1;
const mostSteps = 200;
const stepsRule = `give a list of 1 to ${mostSteps} steps`;

/** One test. Its steps are read one by one, so that a mistake has its line. */
export const documentSchema = z.strictObject(
  {
    formatVersion: unquoted(
      z.literal(stepsFormatVersion, "this release reads format 1; a later one needs a newer rig"),
    ).optional(),
    name: z.string("give a text").trim().min(1, "give a name").max(200).optional(),
    maxSize: within(1, mostReplicas).optional(),
    steps: z.array(z.unknown(), stepsRule).min(1, stepsRule).max(mostSteps, stepsRule),
  },
  "give a map with the key steps",
);

export interface StepList {
  /** The maximum size of each shape, until after the last step. */
  maxSize?: number;
  steps: Step[];
}
