import { rigHome } from "../../lib/paths.ts";
import { firstRelease, unpackFirstRelease } from "../../scripts/first-release.ts";
import { type Measure, timed } from "../measure.ts";
import { passingRun, rig } from "../stack.ts";

export const e2e: Measure = {
  rounds: 3,
  async round() {
    const oldRig = await unpackFirstRelease(rigHome());
    await rig(["setup"], {}, oldRig);
    const value = await timed(passingRun);
    const before = await rig(["run", "--out=before"], {}, oldRig);
    return [
      {
        what: "Warm rig run, as in make e2e",
        unit: "s",
        value,
        baseline: { what: firstRelease, value: before },
        target: { ratio: 0.6 },
      },
    ];
  },
};
