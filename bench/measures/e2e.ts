import { interruption } from "../../cli/interruption.ts";
import { firstRelease, setUpRelease } from "../../scripts/releases.ts";
import { runAgainstRelease } from "../against-release.ts";
import type { Measure } from "../measure.ts";

export const e2e: Measure = {
  rounds: 3,
  prepare: () => setUpRelease(firstRelease, interruption),
  async round() {
    const run = await runAgainstRelease(firstRelease, "--tests=scale,core");
    return [{ what: "Warm rig run of scale and core", ...run, target: { ratio: 0.6 } }];
  },
};
