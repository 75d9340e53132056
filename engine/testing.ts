// All that a scenario imports from the rig, as karpenter-capi-rig/testing. See docs/writing-scenarios.md.
export { expect } from "vitest";
export { test, testEachSpec, testsLearnedBy } from "./run/declare.ts";
export type { Needs } from "./run/needs.ts";
export type { TestOptions } from "./run/scenarios.ts";
export type { TestContext } from "./steps/context.ts";

// Waits
export { CheckFailed } from "../lib/errors.ts";
export { allow, type Condition, holdFor, TimeoutError, waitFor } from "../lib/wait.ts";

// Objects
export { oneOf } from "../lib/kubernetes/selectors.ts";
export {
  arch,
  capacityType,
  instanceType,
  priceOf,
  type Shape,
  zone,
} from "../lib/settings/shape.ts";
export {
  type Conditioned,
  type Event,
  hasCondition,
  isRunning,
  kinds,
  labelOf,
  type Node,
  type Pod,
  type Resource,
} from "./cluster/objects.ts";
export { count, countsAre, describeCounts, machineCounts, type World } from "./cluster/world.ts";
export {
  deployment,
  lonePods,
  type NodePoolOptions,
  owned,
  type PodOptions,
} from "./steps/builders.ts";

// Steps
export { Claims, launchStandalone } from "./steps/claims.ts";
export { Management } from "./steps/management.ts";
export {
  answerTo,
  createNodePool,
  nodesUnder,
  refusalOf,
  release,
  restsWith,
} from "./steps/provisioning.ts";
export { needShape, plainShape, usableShapes } from "./steps/shapes.ts";

// Faults
export type { ApiRequest } from "./faults/proxy.ts";
export { type Match, type Rule, writesTo } from "./faults/requests.ts";

// What only the built-in scenarios need, such as to run a spec of core's or to time a scale-out.
export * as advanced from "./built-in.ts";
