name: a deletion that Cluster API is slow to act on removes one Machine
steps:
  - createNodeClaim
  - createNodeClaim
  - waitFor: rest
  - pauseClusterApi
  - deleteNodeClaim: newest
  - allow: scaledDown
  # Core repeats the deletion after five seconds. A correct provider does not scale down again.
  - allow: scaledDown
  - end: pauseClusterApi
