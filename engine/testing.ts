// All that a scenario imports from the rig, as karpenter-capi-rig/testing. See docs/writing-scenarios.md.
export { expect } from "vitest";
export { test, testEachSpec, testsLearnedBy } from "./run/declare.ts";
export type { Needs, TestOptions } from "./run/scenarios.ts";
export type { TestContext } from "./steps/context.ts";

// Waits
export { CheckFailed } from "../lib/errors.ts";
export { allow, type Condition, holdFor, TimeoutError, waitFor } from "../lib/wait.ts";

// Objects
export { capacityPrefix, memberLabel } from "../lib/settings/shape.ts";
export { machineNamespace } from "../lib/stack/description.ts";
export { oneOf } from "../lib/kubernetes/selectors.ts";
export {
  arch,
  capacityType,
  instanceType,
  manualDeployment,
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
export {
  count,
  countsAre,
  describeCounts,
  machineCounts,
  setReplicas,
  type World,
} from "./cluster/world.ts";
export { deployment, lonePods, type NodePoolOptions, type PodOptions } from "./steps/builders.ts";
export { owned } from "./cluster/objects.ts";

// Steps
export { Claims, launchStandalone } from "./steps/claims.ts";
export { Management } from "./steps/management.ts";
export {
  answerTo,
  createNodePool,
  excuseLossOf,
  hasWholeNodes,
  isAtRest,
  nodesUnder,
  refusalOf,
  release,
  restsWith,
} from "./steps/provisioning.ts";
export { needShape, plainShape, usableShapes } from "./steps/shapes.ts";

// Faults
export type { ApiRequest } from "./faults/proxy.ts";
export { type Match, type Rule, writesTo } from "./faults/requests.ts";
export {
  describeWrite,
  isRecordedWrite,
  learnedFrom,
  type LearnedWrite,
  matching,
} from "./faults/writes.ts";

// Core's suite
export { runSpec } from "./suite/ginkgo.ts";
