name: a scale-down that gets no reply removes one Machine
steps:
  - createNodeClaim
  - createNodeClaim
  - waitFor: rest
  # The Machine is still there when core repeats the deletion.
  - pauseClusterApi
  - loseReply: machinedeployments
  - deleteNodeClaim: newest
  - allow: scaledDown
  # A correct provider does not scale down again.
  - allow: scaledDown
  - end: pauseClusterApi
  # Some providers scale down only once Cluster API has acted.
  - allow: requestHit
