name: a launch whose last write gets no reply keeps its Machine
steps:
  - createNodeClaim
  - allow: machineCreated
  - loseReply: nodeclaims
  - allow: requestHit
  - createNodeClaim
