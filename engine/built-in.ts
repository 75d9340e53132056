// The parts of the rig that its own scenarios need, and those of a provider seldom do.
export { badInput, messageOf } from "../lib/errors.ts";
export type { LogTail } from "../lib/host/logs.ts";
export { startMeter } from "../lib/host/usage.ts";
export {
  annotationsOf,
  capacityPrefix,
  catalogueCluster,
  kubemarkOptionsOf,
  memberLabel,
  memberLabelsOf,
} from "../lib/kubernetes/shapes.ts";
export {
  clusterClass,
  clusterOfClass,
  type Worker,
  type WorkerKind,
  workerName,
} from "../lib/kubernetes/topology.ts";
export { nodeOverlay, overlaySchema } from "../lib/settings/overlay.ts";
export { manualDeployment } from "../lib/settings/shape.ts";
export { machineNamespace } from "../lib/stack/description.ts";
export { modules } from "../lib/toolchain/versions.ts";
export { secondsSince } from "../lib/wait.ts";
export {
  describeWrite,
  isRecordedWrite,
  learnedFrom,
  type LearnedWrite,
  matching,
} from "./faults/writes.ts";
export { FatalError } from "./observe/controllers.ts";
export { startedControllers } from "./observe/started-controllers.ts";
export { Timeline } from "./observe/timeline.ts";
export { setReplicas } from "./cluster/world.ts";
export type { ScaleResult } from "./record/results.ts";
export { runSpec } from "./suite/ginkgo.ts";
export { checkSuiteCanRun } from "./suite/preflight.ts";
export { expectSignOfLife, providerLog } from "./steps/sign-of-life.ts";
export { vacuity } from "./suite/spec-facts.ts";
export { KubeadmCluster } from "./steps/kubeadm.ts";
export { adoptedCluster } from "./steps/management.ts";
export { hasWholeNodes } from "./steps/provisioning.ts";
