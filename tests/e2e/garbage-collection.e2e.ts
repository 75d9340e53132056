import { hasCondition, holdFor, launchStandalone, release, test } from "../../engine/testing.ts";
import { keepsWhatItDidNotLaunch, writesNothing } from "./shared/rest.ts";

// Core collects garbage every two minutes.
const oneCollectionSeconds = 130;
const options = { seconds: oneCollectionSeconds };

test(
  "a NodeClaim whose Node is not Ready is kept while its Machine exists",
  async (context) => {
    const { world, signal } = context;
    await launchStandalone(context, "unready");

    // Core spares a Ready Node whatever the provider lists, and the kubelet keeps marking it Ready.
    const isKept = async (): Promise<true | string> => {
      const [[claim], [node]] = [world.nodeClaims.list(), world.nodes.list()];
      if (!claim || !node || claim.metadata.deletionTimestamp)
        return "the NodeClaim was deleted, as happens when the provider does not list its instance";
      if (hasCondition(node, "Ready")) {
        const unready = { type: "Ready", status: "False", lastTransitionTime: new Date() };
        await world.workload.patchNodeStatus(node.metadata.name, { conditions: [unready] });
      }
      return true;
    };
    await holdFor("the NodeClaim to stay", isKept, { seconds: oneCollectionSeconds, signal });
    await release(context);
  },
  options,
);

test(
  "no collector takes a Machine that the provider did not launch",
  (context) => keepsWhatItDidNotLaunch(context, oneCollectionSeconds),
  options,
);

test(
  "nothing is written for two minutes at rest",
  async (context) => {
    await launchStandalone(context, "resting");
    await writesNothing(context, oneCollectionSeconds);
  },
  options,
);
