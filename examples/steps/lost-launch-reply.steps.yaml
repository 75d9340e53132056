name: a launch whose last write gets no reply keeps its Machine
steps:
  # Cluster API has done with the Machine before the provider writes to it.
  - holdWrites: machines
  - createNodeClaim
  - allow: { state: rest, seconds: 15 }
  - loseReply: nodeclaims
  - end: holdWrites
  - allow: requestHit
  - createNodeClaim
