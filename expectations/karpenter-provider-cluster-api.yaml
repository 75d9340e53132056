# The known bugs of karpenter-provider-cluster-api at 2e0fec7, on the suite of Karpenter v1.5.0. The reasons are model-labelled.
formatVersion: 3
bugs:
  - name: repeated-delete
    reason: Each repeated Delete lowers replicas again, or fails and takes the mark off. Either removes a Machine that is in use.
    shownBy: ["races: a slow deletion removes one Machine, however often it is repeated"]
    causes: [scaled-down-twice, mark-removed-after-conflict]
  - name: shared-machine
    reason: Two launches that overlap can claim one Machine.
    shownBy: ["races: two NodeClaims whose launches overlap get a Machine each"]
    causes: [claimed-twice]
  - name: leak-after-conflict
    reason: After a conflict over its Machine, a launch finds the shape full or the Machine taken, and leaks it.
    shownBy: ["races: a conflict as a launch takes a shape's last place leaks nothing"]
    causes: [leaked-after-conflict]
    shownAs: [launch-given-up]
  - name: abandoned-launch
    reason: Nothing removes the Machine of a NodeClaim that never had a provider ID.
    shownBy: ["races: a NodeClaim that is deleted during its launch leaves no Machine"]
    flakyIn: ["core: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that isn't Ready"]
    shownAs: [launch-abandoned]
  - name: repeated-launch
    reason: Each retry of a launch adds a replica.
    shownBy: ["races: a slow launch asks for one Machine, however often it is retried"]
    flakyIn: ["faults: a launch survives a lost reply to update machinedeployments", "faults: a launch survives a crash after update machinedeployments"]
    shownAs: [scaled-up-twice]
  - name: crash-in-launch
    reason: A Machine is labelled as taken before its NodeClaim names it, so a crash in between leaks it.
    shownBy: ["faults: a launch survives a crash after update machines"]
    shownAs: [leaked-after-crash]
  - { name: lost-launch-reply, causes: [disowned-after-lost-reply], reason: "When the write that names its Machine gets no reply, a launch gives the Machine back, and the next launch takes it too.", shownBy: ["lost-launch-reply.steps.yaml: a launch whose last write gets no reply keeps its Machine"] }
  - name: lost-deletion-reply
    reason: When a scale-down gets no reply, Delete takes the mark off and starts again, which removes a Machine that is in use.
    shownBy: ["lost-deletion-reply.steps.yaml: a scale-down that gets no reply removes one Machine"]
    causes: [unmarked-after-lost-reply]
  - { name: failed-launch-keeps-label, causes: [leaked-in-recovery], reason: "A launch that fails after labelling its Machine takes the label off in one try or not at all, so one more refusal leaks the Machine.", shownBy: ["failed-launch.steps.yaml: a launch that fails while its cache is stale leaks no Machine"], flakyIn: ["failed-launch.steps.yaml: a launch that gets no reply and then conflicts leaks no Machine"] }
  - name: burst-past-maximum
    reason: Launches of one batch do not count each other against the maximum.
    shownBy: ["races: a burst of NodeClaims stays within a shape's maximum"]
    shownAs: [maximum-passed-in-burst]
  - name: selector-overrides-membership
    reason: A NodeClass's selector can override the member label.
    shownBy: ["races: a NodeClass's selector reaches no MachineDeployment that is not a member"]
    shownAs: [scaled-non-member]
  - name: malformed-annotation
    reason: The provider panics on an annotation that it cannot parse.
    shownBy: ["races: a malformed capacity annotation on one shape stops no launch on another"]
    shownAs: [panic-in-resource.MustParse]
  - name: taints-unread
    reason: The provider does not read a shape's taints.
    shownBy: ["races: a pod gets no machine of a shape whose taint it does not tolerate", "contract: a pod gets no machine whose template has a taint that it does not tolerate"]
    shownAs: [taint-ignored]
  - name: replacement-leaked
    reason: When Cluster API replaces a Machine, nothing claims or removes the new one.
    shownBy: ["contract: a rollout with no pending pod leaves no unclaimed Machine", "contract: a remediated node that no pod needs leaves no unclaimed Machine"]
    shownAs: [replacement-unclaimed]
  - name: gone-machine-awaited
    reason: A launch asks for ever for the Machine that it first chose.
    shownBy: ["contract: a launch ends when its Machine is replaced before it has a provider ID"]
    shownAs: [launch-never-finished]
  - name: mid-rollout-deletion
    reason: With two MachineSets, lowering replicas shrinks the older, whichever Machine has the mark.
    shownBy: ["contract: in mid-rollout, deleting the newer node leaves the other"]
    shownAs: [mark-passed-over]
  - name: surge-machine-claimed
    reason: A launch takes a rollout's extra Machine and adds no replica, so the next deletion also removes a Machine that is in use.
    shownBy: ["surge-machine.steps.yaml: a deletion leaves the node that was launched during a rollout"]
    causes: [claimed-surge-machine]
  - name: pause-unread
    reason: The provider chooses a paused MachineDeployment.
    shownBy: ["contract: a paused MachineDeployment is passed over"]
    shownAs: [scaled-paused]
  - name: any-cluster
    reason: The provider takes the members of every Cluster for its own.
    shownBy: ["contract: a member of somebody else's Cluster is never scaled"]
    shownAs: [scaled-other-cluster]
  - name: minimum-unread
    reason: The provider does not read a shape's minimum size.
    shownBy: ["contract: a shape stays at its minimum, and a deletion that is refused for that leaves no mark"]
    shownAs: [minimum-ignored]
  - name: no-default-max-pods
    reason: A shape with no maxPods annotation has room for no pod.
    shownBy: ["contract: a shape with no maxPods annotation takes a pod"]
    shownAs: [nothing-offered]
  - name: unnamed-label
    reason: Create refuses a shape that has a label which the NodeClaim does not name.
    shownBy: ["contract: a shape with a label that the NodePool does not name takes a pod"]
    shownAs: [launch-refused]
  - name: failure-unread
    reason: A launch whose Machine has failed never ends, so core provisions for no other pod.
    shownBy: ["faults: an exhausted shape holds up no pod of another"]
    shownAs: [launch-never-finished]
  - name: no-spot
    reason: The provider offers no spot capacity.
    shownBy: ["spot-pool: pods that ask for spot recover when their machine is interrupted", "core: Drift NodePool Drift NodeRequirements"]
    shownAs: [spot-not-offered]
    message: drift_test\.go
  - name: missing-nodeclass
    reason: The provider does not report a missing NodeClass, so core keeps the NodeClaim.
    shownBy: ["races: a NodeClaim whose NodeClass is missing goes, and holds up no pod", "core: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that doesn't exist"]
    shownAs: [launch-never-began]
    message: nodeclaim_test\.go
  - name: unready-nodeclass
    reason: The provider launches a Machine for a NodeClass that is not Ready.
    flakyIn: ["core: NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that isn't Ready"]
    message: nodeclaim_test\.go
  - name: no-garbage-collection
    reason: An instance with no NodeClaim is not collected before the deadline.
    shownBy: ["core: NodeClaim StandaloneNodeClaim should succeed to garbage collect an Instance that was launched by a NodeClaim but has no Instance mapping"]
    message: nodeclaim_test\.go
  - name: no-repair-policy
    reason: The provider has no repair policy.
    shownBy: ["core: Integration Validation Repair Policy Conditions Node Ready False", "core: Integration Validation Repair Policy Conditions Node Ready Unknown", "core: Integration Validation Repair Policy should ignore disruption budgets", "core: Integration Validation Repair Policy should ignore do-not-disrupt annotation on node", "core: Integration Validation Repair Policy should ignore terminationGracePeriod on the nodepool"]
    message: _test\.go
  - name: lax-nodepool-crd
    reason: The provider's NodePool CRD lacks core's rules for labels and requirements.
    shownBy: ["core: Integration Validation NodePool should error when a requirement references a restricted label (karpenter.sh/nodepool)", "core: Integration Validation NodePool should error when a requirement uses an unknown operator", "core: Integration Validation NodePool should error when a restricted label is used in labels (karpenter.sh/nodepool)", "core: Integration Validation NodePool should error when a restricted label is used in labels (kubernetes.io/custom-label)"]
    message: ^Expected failure, but got no error
