import { expect } from "vitest";
import {
  hasCondition,
  kinds,
  type NodeClaim,
  nodeClass,
  nodeClassRef,
  owned,
  release,
  stallsIn,
  test,
  usualRequirements,
  waitFor,
} from "../../engine/testing.ts";

const name = "standalone";
// So that a stall at any of the three steps is named within two minutes.
const stepSeconds = 38;

test("a NodeClaim with no NodePool gets a node, and takes its Machine along", async (context) => {
  const { world, signal } = context;
  const claim = (): NodeClaim | undefined => world.nodeClaims.list()[0];
  const stalls = (): string =>
    stallsIn(world)
      .map((stall) => `${stall.name} is at the step "${stall.step}": ${stall.detail}`)
      .join(". ") || "no NodeClaim";

  await world.workload.create(nodeClass(name));
  const spec = { nodeClassRef: nodeClassRef(name), requirements: usualRequirements };
  await world.workload.create(owned({ ...kinds.nodeClaim, metadata: { name }, spec }));
  for (const step of ["Launched", "Registered", "Initialized"]) {
    const isDone = (): true | string => {
      const seen = claim();
      return (seen && hasCondition(seen, step)) || stalls();
    };
    await waitFor(`the NodeClaim to be ${step}`, isDone, { seconds: stepSeconds, signal });
  }

  const ids = [claim()?.status?.providerID];
  const machines = world.machines.list().map((machine) => machine.spec.providerID);
  expect(machines, "the Machines' provider IDs").toEqual(ids);
  await release(context);
});
