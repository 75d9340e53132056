# Between them, these take every kind of step.
name: a user's steps
steps:
  - scalePods: { replicas: 2, shape: any }
  - waitFor: nodeClaimCreated
  - waitFor: nodeClaimLaunched
  - waitFor: rest
  - changeNodePool
  - scalePods: { replicas: 1, shape: any }
  - consolidate
  - waitFor: { state: nodeClaimDeleted, seconds: 60 }
  - deleteNodePool
  - scalePods: { replicas: 1, shape: b }
---
name: other writers' steps
steps:
  - scalePods: 1
  - waitFor: rest
  - rollOut
  - waitFor: machineDeleted
  - waitFor: { state: rest, seconds: 60 }
  - remediate
  - waitFor: machineDeleted
  - waitFor: { state: rest, seconds: 60 }
  - failMachine
  - waitFor: nodeClaimDeleted
  - waitFor: { state: rest, seconds: 60 }
  - deleteMachine
  - setReplicas: 2
---
name: holds that begin and end while Cluster API is paused, and around a rollout
maxSize: 2
steps:
  - createNodeClaim
  - waitFor: rest
  - pauseClusterApi
  - holdDeletions
  - holdLaunches
  - createNodeClaim
  - waitFor: scaledUp
  - end: pauseClusterApi
  - waitFor: machineCreated
  - rollOut
  - deleteNodeClaim: oldest
  - pauseShape
  - end: holdLaunches
  - blockRegistration
  - failLaunches
---
name: faults of the provider's
steps:
  - refuseWrites: { resource: machinedeployments, code: 500, times: 2 }
  - loseReply: machines
  - createNodeClaim
  - waitFor: rest
  - end: refuseWrites
  - end: loseReply
  - holdWrites: machines
  - deleteNodeClaim
  - waitFor: requestHit
  - holdWatches
  - end: holdWrites
  - end: holdWatches
  - waitFor: scaledDown
  - crashAfterWrite: machinedeployments
  - createNodeClaim
  - waitFor: requestHit
  - end: crashAfterWrite
  - restartProvider
  - killProvider
