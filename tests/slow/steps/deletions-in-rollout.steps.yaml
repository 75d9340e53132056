name: two deletions as a rollout begins both end
steps:
  - createNodeClaim
  - createNodeClaim
  - waitFor: rest
  - deleteNodeClaim
  - waitFor: scaledDown
  - pauseClusterApi
  - rollOut
  - deleteNodeClaim
  - allow: machineDeleted
