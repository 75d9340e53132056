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

export function missingQuickSpecs(suite: string[]): string[] {
  const isRenamed = (name: string): boolean =>
    renamed.includes(name) && renamed.some((each) => suite.includes(each));
  return quickSpecs.filter((name) => !suite.includes(name) && !isRenamed(name));
}
