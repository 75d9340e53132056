import { expect, launchStandalone, release, test } from "../../engine/testing.ts";

test(
  "a NodeClaim with no NodePool gets a node, and takes its Machine along",
  async (context) => {
    const { world } = context;

    await launchStandalone(context, "standalone");

    const ids = world.nodeClaims.list().map(({ status }) => status?.providerID);
    const machines = world.machines.list().map((machine) => machine.spec.providerID);
    expect(machines, "the Machines' provider IDs").toEqual(ids);
    await release(context);
  },
  { feature: "standalone-claims" },
);
