// All that the rig knows of core's specs by their names.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { FeatureName } from "../record/features.ts";

export interface SpecFacts {
  /** How long it takes on the reference provider, and whether that makes a NodeClaim. */
  seconds?: number;
  launches?: boolean;
  /** For one that has not been timed: the suite's own longest wait. */
  estimate?: number;
  feature?: FeatureName;
  /** The feature gate that it needs. */
  gate?: string;
  /** It blocks a Node's registration by a label of its NodeClaim's. */
  needsNodeLabels?: true;
  /** It assumes that a node fits one 1-CPU pod, and limits the node's size only on KWOK. */
  needsSmallNodes?: true;
  fillsCores?: true;
  bindsPort?: number;
  /** It has a deadline of a few seconds. */
  isTimingSensitive?: true;
  /** Core has a race here, which the reference provider avoids. See `go/internal/provider/operator`. */
  racesInCore?: true;
  /** Why its pass never shows anything. */
  vacuous?: string;
  /** It can read its NodeClaim from a cache that lacks it, and pass. */
  mayMissItsNodeClaim?: true;
}

function within(container: string, specs: string[]): string[] {
  return specs.map((spec) => `${container} ${spec}`);
}

/** One spec, under the names that it has in later and in earlier releases. */
const renamed = ["karpenter.sh", "kubernetes.io"].map(
  (domain) =>
    `Integration Validation NodePool should error when a restricted label is used in labels (${domain}/custom-label)`,
);

/** Specs with no long fixed wait, which every release from v1.5.0 to v1.14.1 has. */
export const quickSpecs = [
  ...within("NodeClaim StandaloneNodeClaim", [
    "should create a standard NodeClaim",
    "should create a standard NodeClaim based on resource requests",
    "should create a NodeClaim propagating all the NodeClaim spec details",
    "should remove the cloudProvider NodeClaim when the cluster NodeClaim is deleted",
    "should delete a NodeClaim from the node termination finalizer",
  ]),
  ...within("Integration DaemonSet", [
    "should account for LimitRange Default on daemonSet pods for resources",
    "should account for LimitRange DefaultRequest on daemonSet pods for resources",
  ]),
  ...within("Drift", [
    "NodePool Drift Annotations",
    "NodePool Drift Labels",
    "NodePool Drift Taints",
    "NodePool Drift Start-up Taints",
    "should update the nodepool-hash annotation on the nodepool and nodeclaim when the nodepool's nodepool-hash-version annotation does not match the controller hash version",
  ]),
  ...within("Termination", [
    "Emptiness should terminate an empty node",
    "should terminate the node and the instance on deletion",
  ]),
  ...within("Integration Validation NodePool", [
    "should allow a restricted label exception to be used in labels (node-restriction.kubernetes.io/custom-label)",
    "should allow a restricted label exception to be used in labels ([*].node-restriction.kubernetes.io/custom-label)",
    "should error when a restricted label is used in labels (karpenter.sh/nodepool)",
    "should error when a requirement references a restricted label (karpenter.sh/nodepool)",
    "should error when a requirement uses an unknown operator",
    "should error when a requirement uses In but has no values",
    "should error when Gt is used with multiple integer values",
    "should error when Lt is used with multiple integer values",
    "should error when consolidateAfter is negative",
    "should succeed when ConsolidationPolicy=WhenEmptyOrUnderutilized is used with consolidateAfter",
    "should error when minValues for a requirement key is negative",
    "should error when minValues for a requirement key is zero",
    "should error when minValues for a requirement key is more than 50",
    "should error when minValues for a requirement key is greater than the values specified within In operator",
  ]),
  ...renamed,
];

/** Of two rows that give a spec the same fact, the later holds. */
const table: [RegExp, SpecFacts][] = [
  [/^CapacityBuffer /, { gate: "CapacityBuffer", needsSmallNodes: true, racesInCore: true }],
  [/^Chaos /, { bindsPort: 8080, estimate: 5 * 60 }],
  [/^Drift /, { feature: "drift" }],
  [/^Drift NodePool Drift NodeRequirements/, { feature: "spot" }],
  [/^Drift Failure .* never /, { estimate: 12 * 60 }],
  [/replacement node never registers/, { needsNodeLabels: true }],
  [/^Expiration /, { feature: "expiry" }],
  [
    /^Integration CRD Hash should have NodePool hash$/,
    { vacuous: "Its Eventually has no Should, so it asserts nothing." },
  ],
  [/^Integration DoNotDisrupt /, { isTimingSensitive: true }],
  [/^Integration Utilization |^Performance /, { fillsCores: true }],
  [/ Repair Policy /, { gate: "NodeRepair", feature: "repair" }],
  [/^NodeClaim StandaloneNodeClaim should (create|remove) /, { feature: "standalone-claims" }],
  [
    /NodeClaim based on resource requests$/,
    {
      vacuous:
        "Its Expect on the node's size has no matcher. The nodeclaim-mismatch invariant checks that.",
    },
  ],
  [/if it references a NodeClass/, { mayMissItsNodeClaim: true }],
  [/NodeClass that isn't Ready/, { isTimingSensitive: true }],
  [/after the registration timeout/, { needsNodeLabels: true, estimate: 15 * 60 }],
  [/^StaticCapacity /, { gate: "StaticCapacity", feature: "static-capacity" }],
  [/^StaticCapacity Drift /, { racesInCore: true }],
  [/^Termination Emptiness /, { feature: "consolidation-by-deletion" }],
  [
    /^Termination TerminationGracePeriod |drain pods on a node in order/,
    { isTimingSensitive: true },
  ],
];

/** `scripts/record-specs.ts` writes this file. */
export const specTimesPath = join(import.meta.dirname, "spec-times.json");
export const specTimes: ReadonlyMap<string, Pick<SpecFacts, "seconds" | "launches">> = new Map(
  Object.entries(JSON.parse(readFileSync(specTimesPath, "utf8")) as Record<string, SpecFacts>),
);

export function factsOfSpec(spec: string): SpecFacts {
  return table.reduce<SpecFacts>(
    (facts, [pattern, more]) => (pattern.test(spec) ? { ...facts, ...more } : facts),
    { ...specTimes.get(spec) },
  );
}

export function missingQuickSpecs(suite: string[]): string[] {
  const isRenamed = (name: string): boolean =>
    renamed.includes(name) && renamed.some((each) => suite.includes(each));
  return quickSpecs.filter((name) => !suite.includes(name) && !isRenamed(name));
}
