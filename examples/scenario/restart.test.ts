import { Claims, restsWith, test, writesTo } from "karpenter-capi-rig/testing";

test(
  "a launch survives a restart of the provider",
  async (context) => {
    const restart = await context.faults.provider.restartAfter(writesTo("machines"));
    const claims = await Claims.of(context);

    await claims.launch("interrupted");

    if (restart.hits.length === 0)
      context.skip("The provider launches with no write to a Machine.");
    await restart.ended();
    await restsWith(context, 1);
  },
  { seconds: 15, resetsOnFailure: true },
);
