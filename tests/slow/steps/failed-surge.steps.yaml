name: a rollout whose new Machine fails is no leak of the provider's
steps:
  - createNodeClaim
  - waitFor: rest
  - failLaunches
  - rollOut
  - waitFor: machineCreated
  - allow: { state: rest, seconds: 5 }
