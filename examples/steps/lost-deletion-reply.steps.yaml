name: a scale-down that gets no reply removes one Machine
steps:
  - createNodeClaim
  - createNodeClaim
  - waitFor: rest
  - loseReply: machinedeployments
  - deleteNodeClaim: newest
  - allow: requestHit
