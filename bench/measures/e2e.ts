import { rigHome } from "../../lib/paths.ts";
import { firstRelease, unpackRelease } from "../../scripts/releases.ts";
import { type Measure, timed } from "../measure.ts";
import { passingRun, rig } from "../stack.ts";

export const e2e: Measure = {
  rounds: 3,
  async round() {
    const oldRig = await unpackRelease(firstRelease, rigHome());
    await rig(["setup"], {}, oldRig);
    const value = await timed(() => passingRun("--tests=scale,core"));
    const before = await rig(["run", "--out=before"], {}, oldRig);
    return [
      {
        what: "Warm rig run of scale and core",
        unit: "s",
        value,
        baseline: { what: firstRelease, value: before },
        target: { ratio: 0.6 },
      },
    ];
  },
};
