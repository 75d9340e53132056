# karpenter-provider-cluster-api at 2e0fec7, on the suite of Karpenter v1.5.0, with the default 10 nodes.
# The reasons are model-labelled. The entries for specs outside the quick set have not been run with
# these limits, so `--specs all` may need more: `rig expect` adds them.

formatVersion: 2
specs:
  - name: Integration Validation NodePool should error when a requirement references a restricted label (karpenter.sh/nodepool)
    message: ^Expected failure, but got no error
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a requirement uses an unknown operator
    message: ^Expected failure, but got no error
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a restricted label is used in labels (karpenter.sh/nodepool)
    message: ^Expected failure, but got no error
    reason: The provider's NodePool CRD lacks this rule.
  - name: Integration Validation NodePool should error when a restricted label is used in labels (kubernetes.io/custom-label)
    message: ^Expected failure, but got no error
    reason: The provider's NodePool CRD lacks this rule.
  - name: Drift Budgets should respect budgets for non-empty delete drift
    expect: flaky
    reason: Two NodeClaims of a burst can get one Machine, and then a node is missing.
  - name: Drift NodePool Drift NodeRequirements
    reason: The provider offers no spot capacity.
  - name: Integration Utilization should provision one pod per node
    expect: flaky
    reason: NodeClaims of a burst share Machines, and more than 100 nodes are made.
  - name: Integration Validation Repair Policy Conditions Node Ready False
    reason: The provider has no repair policy.
  - name: Integration Validation Repair Policy Conditions Node Ready Unknown
    reason: The provider has no repair policy.
  - name: Integration Validation Repair Policy should ignore disruption budgets
    reason: The provider has no repair policy.
  - name: Integration Validation Repair Policy should ignore do-not-disrupt annotation on node
    reason: The provider has no repair policy.
  - name: Integration Validation Repair Policy should ignore terminationGracePeriod on the nodepool
    reason: The provider has no repair policy.
  - name: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that doesn't exist
    reason: The provider does not report a missing NodeClass, so core keeps the NodeClaim.
  - name: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that isn't Ready
    reason: The provider launches a Machine all the same, and its Node outlives the NodeClaim.
  - name: NodeClaim StandaloneNodeClaim should succeed to garbage collect an Instance that was launched by a NodeClaim but has no Instance mapping
    reason: The NodeClaim is not collected before the deadline.

scenarios:
  - name: scale
    tests: &scale ["pending pods drive Karpenter out, half-way back, and to zero"]
    message: "^Removing half of the nodes harmed another: "
    expect: flaky
    reason: Each repeated Delete lowers replicas again, which removes a Machine that is in use.
  - name: scale
    tests:
      &maximum ["a shape grows to its maximum and no further, and goes without harming another"]
    message: "Last seen: 1 Running, 2 NodeClaims, 3 Machines, 3 replicas"
    expect: flaky
    reason: &full After a conflict over its Machine, a launch finds the shape full, and leaks that Machine.
  - name: spot-pool
    tests: [pods that ask for spot recover when their machine is interrupted]
    message: ^The provider offers no spot capacity
    reason: The provider offers no spot capacity.

  - name: races
    tests: &overlap [two NodeClaims whose launches overlap get a Machine each]
    message: ^NodeClaims first and second share the provider ID
    reason: Two launches that overlap can claim one Machine.
  - name: races
    tests: &deletion ["a slow deletion removes one Machine, however often it is repeated"]
    message: was removed while its NodeClaim staying lived
    reason: Each repeated Delete lowers replicas again.
  - name: races
    tests: [a NodeClaim that is deleted during its launch leaves no Machine]
    message: "Last seen: 0 NodeClaims, 1 Machines, 1 replicas"
    reason: Nothing removes the Machine of a NodeClaim that never had a provider ID.
  - name: races
    tests: ["a slow launch asks for one Machine, however often it is retried"]
    message: ^Expected at most one replica
    reason: Each retry of a launch adds a replica.
  - name: races
    tests: &burst [a burst of NodeClaims stays within a shape's maximum]
    message: replicas; its maximum is 2
    reason: Launches of one batch do not count each other against the maximum.
  - name: races
    tests: ["a NodeClaim whose NodeClass is missing goes, and holds up no pod"]
    message: waiting for NodeClaim classless to go
    reason: The provider does not report a missing NodeClass, so core keeps the NodeClaim.
  - name: races
    tests: [a NodeClass's selector reaches no MachineDeployment that is not a member]
    message: ^It scaled manual
    reason: A selector can override the member label.
  - name: races
    tests: &malformed [a malformed capacity annotation on one shape stops no launch on another]
    message: &parse ' in resource\.MustParse,'
    reason: The provider panics on an annotation that it cannot parse.
  - name: races
    tests: [a pod gets no machine of a shape whose taint it does not tolerate]
    message: ^It launched a machine whose taint
    reason: The provider does not read a shape's taints.
  - name: races
    tests: [an underused node is replaced by a cheaper shape]
    message: Can't replace with a cheaper node
    reason: Every price is zero.

  - name: faults
    tests: [a launch survives a crash after update machines]
    message: '; Machine \S+ has no NodeClaim'
    reason: A Machine is marked as taken before its NodeClaim names it, so a crash in between leaks it.
  - name: faults
    message: &bystander was removed while its NodeClaim beside-deletion-
    expect: flaky
    reason: &twice Two Deletes of one NodeClaim can overlap, and then Cluster API removes another Machine.

  - name: features
    tests: ["of the shapes that fit, the cheapest is launched"]
    message: expected 'b-dear' to be 'c-cheap'
    reason: The provider launches the first shape that fits, by name.
  - name: features
    tests: [a large node under a small pod gives way to a cheaper one]
    message: Can't replace with a cheaper node
    reason: Every price is zero.
  - name: features
    tests: [a shape at its maximum launches no more]
    message: "Last seen: 0 Running, 0 NodeClaims, 1 Machines, 1 replicas"
    expect: flaky
    reason: *full
  - name: features
    tests: &removals
      - pods that fit on one node end up on one
      - a node is replaced when its NodePool's template changes
    message: &neighbour was removed while its NodeClaim feature-
    expect: flaky
    reason: Each repeated Delete lowers replicas again, which removes a Machine that is in use.

invariants:
  - name: machine-lost
    tests: *scale
    max: 10
    expect: flaky
    reason: Each repeated Delete lowers replicas again, which removes a Machine that is in use.
  - name: machine-lost
    tests:
      - Drift NodePool Drift Annotations
      - Drift NodePool Drift Labels
      - Drift NodePool Drift Start-up Taints
      - Drift NodePool Drift Taints
    max: 2
    expect: flaky
    reason: A repeated Delete of a drifted node removes its replacement's Machine.
  - name: unique-provider-id
    tests: *scale
    max: 5
    expect: flaky
    reason: Two NodeClaims of a burst can get one Machine.
  - name: slow-to-settle
    tests: *scale
    message: 'at (full scale\. Last seen: 1[1-5] NodeClaims, 10|half scale\. Last seen: ([6-9]|10) NodeClaims, 5) Machines'
    max: 2
    expect: flaky
    reason: NodeClaims that share a Machine outnumber the Machines.
  - name: controller-crash
    tests: *scale
    message: &panic ' in state\.\(\*Cluster\)\.cleanupNodeClaim,'
    max: 1
    expect: flaky
    reason: Core panics, and recovers, as it forgets a NodeClaim that shared a Machine.
  - name: machine-leaked
    tests: *maximum
    message: ^Machine c04-x-two-\S+ has no NodeClaim after the test
    max: 1
    expect: flaky
    reason: *full

  # Repeated Deletes and shared Machines, in the specs that launch or remove several nodes at once.
  - name: machine-lost
    tests: &bursts
      - Drift Budgets should respect budgets for empty drift
      - Drift Budgets should respect budgets for non-empty delete drift
      - Drift Budgets should respect budgets for non-empty replace drift
      - Integration Utilization should provision one pod per node
      - Performance Provisioning should do complex provisioning
      - Performance Provisioning should do complex provisioning and complex drift
      - Performance Provisioning should do simple provisioning
      - Performance Provisioning should do simple provisioning and simple drift
    expect: flaky
    reason: Each repeated Delete lowers replicas again, which removes a Machine that is in use.
  - name: unique-provider-id
    tests: *bursts
    expect: flaky
    reason: Two NodeClaims of a burst can get one Machine.
  - name: controller-crash
    tests: *bursts
    message: *panic
    expect: flaky
    reason: Core panics, and recovers, as it forgets a NodeClaim that shared a Machine.

  # What the races provoke.
  - name: unique-provider-id
    tests: *overlap
    max: 1
    reason: Two launches that overlap can claim one Machine.
  - name: controller-crash
    tests: *overlap
    message: *panic
    max: 1
    expect: flaky
    reason: Core panics, and recovers, as it forgets a NodeClaim that shared a Machine.
  - name: machine-lost
    tests: *deletion
    max: 1
    reason: Each repeated Delete lowers replicas again.
  - name: max-size
    tests: *burst
    max: 1
    reason: Launches of one batch do not count each other against the maximum.
  - name: controller-crash
    tests: *malformed
    message: *parse
    max: 1
    reason: The provider panics on an annotation that it cannot parse.

  # What a deletion in the scenario faults can do, with or without its fault.
  - name: machine-lost
    tests: faults
    message: *bystander
    max: 1
    expect: flaky
    reason: *twice

  # What the removal of one node can do to another, in the scenario features.
  - name: machine-lost
    tests: *removals
    message: *neighbour
    max: 1
    expect: flaky
    reason: Each repeated Delete lowers replicas again, which removes a Machine that is in use.
