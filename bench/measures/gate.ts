import { interruption } from "../../cli/interruption.ts";
import { releaseBeforeContract, setUpRelease } from "../../scripts/releases.ts";
import { runAgainstRelease } from "../against-release.ts";
import type { Measure } from "../measure.ts";
import { destroy, rig, upToProvider } from "../stack.ts";

export const gate: Measure = {
  rounds: 3,
  prepare: () => setUpRelease(releaseBeforeContract, interruption),
  async round() {
    const run = await runAgainstRelease(releaseBeforeContract);
    await upToProvider();
    const contract = await rig(["test", "contract"]);
    await destroy();
    return [
      { what: "Warm rig run, as in make e2e", ...run, target: { ratio: 1.75 } },
      { what: "rig test contract", unit: "s", value: contract, target: { value: 120 } },
    ];
  },
};
