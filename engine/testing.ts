// All that a scenario imports from the rig.
import { jobOf } from "./run/schedule.ts";
import { collect, type Declaration, type TestOptions } from "./run/scenarios.ts";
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
  shapeSchema,
} from "../lib/settings/shape.ts";
export { machineNamespace } from "../lib/stack/description.ts";
export { modules } from "../lib/toolchain/versions.ts";
export { type Condition, holdFor, secondsSince, TimeoutError, waitFor } from "../lib/wait.ts";
export { FatalError } from "./observe/controllers.ts";
export * from "./observe/objects.ts";
export { Timeline } from "./observe/timeline.ts";
export * from "./observe/world.ts";
export type { ScaleResult } from "./results.ts";
export { runSpec } from "./run/ginkgo.ts";
export { checkSuiteCanRun, expectSignOfLife, providerLog } from "./run/preflight.ts";
export { vacuity } from "./run/spec-facts.ts";
export * from "./steps/builders.ts";
export { KubeadmCluster } from "./steps/kubeadm.ts";
export * from "./steps/management.ts";
export * from "./steps/provisioning.ts";
export type { TestContext };

/** A test that starts on empty clusters, is watched throughout, and must leave them empty. */
export function test(
  name: string,
  body: (context: TestContext) => Promise<void>,
  { subject, seconds }: TestOptions = {},
): void {
  const definition = { name, body, subject, job: seconds ? { seconds } : undefined };
  if (!collect(() => [definition])) registerTest(definition);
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
