// What another Pulumi program may import. See examples/platform.
export { parseSettings, type RawSettings, type Settings } from "../lib/settings/index.ts";
export { StackFolder } from "../lib/paths.ts";
export type { Shape } from "../lib/settings/shape.ts";
export type { Overlay } from "../lib/settings/overlay.ts";
export { resolveSlots, type Slots } from "../lib/slots/index.ts";
export { AdoptedCluster, type AdoptedClusterArgs } from "./adopted-cluster.ts";
export { Catalogue, type CatalogueArgs } from "./catalogue.ts";
export { ClusterApi, type ClusterApiArgs } from "./cluster-api.ts";
export { Description, type DescriptionArgs } from "./description.ts";
export { KarpenterCrds, type KarpenterCrdsArgs } from "./karpenter-crds.ts";
export { Karpenter, type KarpenterArgs } from "./karpenter.ts";
export { Kubemark, type KubemarkArgs } from "./kubemark.ts";
export { Overlays, type OverlaysArgs } from "./overlays.ts";
export { createRuntime } from "./runtime/index.ts";
export type { Cluster, Runtime } from "./runtime/runtime.ts";
export { TestStage, type TestStageArgs } from "./test-stage.ts";
