// What only the built-in scenarios need. The package does not export it.
export { badInput, messageOf } from "../lib/errors.ts";
export type { LogTail } from "../lib/host/logs.ts";
export { startMeter } from "../lib/host/usage.ts";
export {
  annotationsOf,
  catalogueCluster,
  kubemarkOptionsOf,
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
export { modules } from "../lib/toolchain/versions.ts";
export { secondsSince } from "../lib/wait.ts";
export { FatalError } from "./observe/controllers.ts";
export { startedControllers } from "./observe/started-controllers.ts";
export { Timeline } from "./observe/timeline.ts";
export type { ScaleResult } from "./record/scale.ts";
export { expectSignOfLife, providerLog } from "./steps/sign-of-life.ts";
export { KubeadmCluster } from "./steps/kubeadm.ts";
export { adoptedCluster, withNoDrain } from "./steps/management.ts";
export { neighbourNamespace, ofOtherCluster } from "../lib/kubernetes/neighbours.ts";
export { stubs } from "../lib/kubernetes/stubs.ts";
export { causedBy, putDownTo } from "./record/causes.ts";
export { firstCoreWithOverlays } from "../lib/settings/overlay-warnings.ts";
export { amountOf } from "../lib/kubernetes/quantity.ts";
export { maxSizeAnnotation, minSizeAnnotation } from "../lib/settings/shape.ts";
export { deletionMark, isOfMachineSet, type Machine } from "./cluster/objects.ts";
export { hadEarlierAt, historyLines, scaledBy } from "./record/writes.ts";
export { testRandomSteps, testUpgrade } from "./run/declare.ts";
