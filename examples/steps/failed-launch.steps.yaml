name: a launch that gets no reply and then conflicts leaks no Machine
steps:
  - createNodeClaim
  - loseReply: machines
  - refuseWrites: { resource: machines, code: 409, times: 3 }
  - allow: rest
---
name: a launch that fails while its cache is stale leaks no Machine
steps:
  # Cluster API has done with the Machine before the provider writes to it.
  - holdWrites: machines
  - createNodeClaim
  - allow: { state: rest, seconds: 15 }
  - holdWatches
  - refuseWrites: { resource: nodeclaims, code: 500 }
  - end: holdWrites
  - allow: { state: rest, seconds: 5 }
