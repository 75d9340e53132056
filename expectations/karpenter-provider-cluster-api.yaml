# karpenter-provider-cluster-api at 2e0fec7, on the suite of Karpenter v1.5.0.
# The specs are from `rig expect` on a run of all 62. A flaky entry has also been seen to go the
# other way. The reasons are model-labelled.

formatVersion: 1
specs:
  - name: Drift Budgets should respect budgets for non-empty delete drift
    expect: flaky
    reason: Two NodeClaims of a burst can get one Machine, and then a node is missing.
  - name: Drift Failure should not disrupt a drifted node if the replacement node never registers
    expect: failure
    reason: The provider gives a Node none of its NodeClaim's labels, so the suite cannot block its
      registration.
  - name: Drift NodePool Drift NodeRequirements
    expect: failure
    reason: The provider offers no spot capacity.
  - name:
      Integration Validation NodePool should error when a requirement references a restricted label
      (karpenter.sh/nodepool)
    expect: failure
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a requirement uses an unknown operator
    expect: failure
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a restricted label is used in labels
      (karpenter.sh/nodepool)
    expect: failure
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a restricted label is used in labels
      (kubernetes.io/custom-label)
    expect: failure
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation Repair Policy Conditions Node Ready False
    expect: failure
    reason: The provider has no repair policy, and the NodeRepair gate is off.
  - name: Integration Validation Repair Policy Conditions Node Ready Unknown
    expect: failure
    reason: The provider has no repair policy, and the NodeRepair gate is off.
  - name: Integration Validation Repair Policy should ignore disruption budgets
    expect: failure
    reason: The provider has no repair policy, and the NodeRepair gate is off.
  - name: Integration Validation Repair Policy should ignore do-not-disrupt annotation on node
    expect: failure
    reason: The provider has no repair policy, and the NodeRepair gate is off.
  - name: Integration Validation Repair Policy should ignore terminationGracePeriod on the nodepool
    expect: failure
    reason: The provider has no repair policy, and the NodeRepair gate is off.
  - name:
      NodeClaim StandaloneNodeClaim should delete a NodeClaim after the registration timeout when
      the node doesn't register
    expect: failure
    reason: The provider gives a Node none of its NodeClaim's labels, so the suite cannot block its
      registration.
  - name: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that
      isn't Ready
    expect: failure
    reason: The provider launches a Machine all the same, and its Node outlives the NodeClaim.
  - name:
      NodeClaim StandaloneNodeClaim should succeed to garbage collect an Instance that was launched
      by a NodeClaim but has no Instance mapping
    expect: failure
    reason: The NodeClaim is not collected before the deadline.
  - name: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that
      doesn't exist
    expect: flaky
    reason: It passes in some runs and fails in others. The cause is not known.
  - name: Integration Utilization should provision one pod per node
    expect: flaky
    reason: NodeClaims of a burst share Machines, and more than 100 nodes are made.
scenarios:
  - name: scale
    expect: flaky
    reason: A scale-down can remove another pod's Machine, and at 100 nodes NodeClaims share Machines.
invariants:
  - name: machine-lost
    expect: failure
    reason: A scale-down can remove a Machine that another NodeClaim has.
  - name: unique-provider-id
    expect: failure
    reason: Two NodeClaims of a burst can get one Machine.
  - name: controller-crash
    expect: failure
    reason: Core recovers from panics after two NodeClaims have shared a Machine.
  - name: counts-agree
    expect: failure
    reason: Machines and NodeClaims are slow to go, or stay, after some specs.
