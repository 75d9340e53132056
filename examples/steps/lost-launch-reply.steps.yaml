name: a launch whose last write gets no reply keeps its Machine
steps:
  - createNodeClaim
  - allow: scaledUp
  - loseReply: nodeclaims
  - allow: rest
  - createNodeClaim
