// All that a scenario imports from the rig.
import { jobOf } from "./run/schedule.ts";
import {
  collect,
  type Declaration,
  type TestDefinition,
  type TestOptions,
} from "./run/scenarios.ts";
import type { TestContext } from "./run/test-context.ts";
import { registerSpecs, registerTest } from "./run/vitest.ts";

export { CheckFailed, messageOf } from "../lib/errors.ts";
export type { LogTail } from "../lib/host/logs.ts";
export { startMeter } from "../lib/host/usage.ts";
export {
  clusterClass,
  clusterOfClass,
  type Worker,
  type WorkerKind,
  workerName,
} from "../lib/kubernetes/topology.ts";
export { nodeOverlay, overlaySchema } from "../lib/settings/overlay.ts";
export {
  annotationsOf,
  catalogueCluster,
  kubemarkOptionsOf,
  manualDeployment,
  memberLabel,
  priceOf,
  type Shape,
  shapeSchema,
} from "../lib/settings/shape.ts";
export { machineNamespace } from "../lib/stack/description.ts";
export { modules } from "../lib/toolchain/versions.ts";
export {
  allow,
  type Condition,
  holdFor,
  secondsSince,
  TimeoutError,
  waitFor,
} from "../lib/wait.ts";
export type { ApiRequest } from "./faults/proxy.ts";
export { type Match, type Rule, writesTo } from "./faults/requests.ts";
export * from "./faults/writes.ts";
export { FatalError } from "./observe/controllers.ts";
export * from "./observe/objects.ts";
export { Timeline } from "./observe/timeline.ts";
export * from "./observe/world.ts";
export type { ScaleResult } from "./results.ts";
export { runSpec } from "./run/ginkgo.ts";
export { checkSuiteCanRun, expectSignOfLife, providerLog } from "./run/preflight.ts";
export { vacuity } from "./run/spec-facts.ts";
export * from "./steps/builders.ts";
export * from "./steps/claims.ts";
export { KubeadmCluster } from "./steps/kubeadm.ts";
export * from "./steps/management.ts";
export * from "./steps/provisioning.ts";
export type { TestContext };

type Body = TestDefinition["body"];
type Written = TestOptions & { name: string; body: Body };

function define({ seconds, ...rest }: Written): TestDefinition {
  return { ...rest, job: seconds ? { seconds } : undefined };
}

/** A test that starts on empty clusters, is watched throughout, and must leave them empty. */
export function test(name: string, body: Body, options: TestOptions = {}): void {
  const definition = define({ name, body, ...options });
  if (!collect(() => [definition])) registerTest(definition);
}

/** A test that runs before all others, once, and returns further tests. Plain vitest runs it alone. */
export function testsLearnedBy(
  name: string,
  body: (context: TestContext) => Promise<Written[]>,
): void {
  const learner = (): TestDefinition => {
    const learned: TestDefinition[] = [];
    const learn: Body = async (context) =>
      void learned.splice(0, Infinity, ...(await body(context)).map(define));
    return { name, body: learn, learned };
  };
  if (!collect(() => [learner()])) registerTest(learner());
}

/** A test for each selected spec of core's suite. These run side by side, on worker stacks. */
export async function testEachSpec(
  body: (context: TestContext, spec: string) => Promise<void>,
): Promise<void> {
  const declaration: Declaration = ({ core }, { suite }) =>
    (core?.specs ?? []).map((name) => ({
      name,
      body: (context) => body(context, name),
      job: jobOf(name, suite),
    }));
  if (!collect(declaration)) await registerSpecs(declaration);
}
