import { rigHome } from "../../lib/paths.ts";
import { releaseBeforeContract, unpackRelease } from "../../scripts/releases.ts";
import { type Measure, timed } from "../measure.ts";
import { destroy, passingRun, rig, upToProvider } from "../stack.ts";

export const gate: Measure = {
  rounds: 3,
  async round() {
    const oldRig = await unpackRelease(releaseBeforeContract, rigHome());
    await rig(["setup"], {}, oldRig);
    const value = await timed(passingRun);
    const before = await rig(["run", "--out=before"], {}, oldRig);
    await upToProvider();
    const contract = await rig(["test", "contract"]);
    await destroy();
    return [
      {
        what: "Warm rig run, as in make e2e",
        unit: "s",
        value,
        baseline: { what: releaseBeforeContract, value: before },
        target: { ratio: 1.75 },
      },
      { what: "rig test contract", unit: "s", value: contract, target: { value: 120 } },
    ];
  },
};
