name: a deletion leaves the node that was launched during a rollout
steps:
  - createNodeClaim
  - allow: rest
  # The rollout stands still while its extra Machine has no Node.
  - blockRegistration
  - rollOut: a
  - allow: machineCreated
  - createNodeClaim
  - allow: { state: nodeClaimLaunched, seconds: 10 }
  - deleteNodeClaim: oldest
  - allow: scaledDown
