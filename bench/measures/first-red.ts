import { join } from "node:path";
import { median } from "../../engine/judge/baseline.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { rigHome } from "../../lib/paths.ts";
import { buildMutants, ensureMutantSuite } from "../../scripts/build-mutants.ts";
import { listed, mutantFlags, runRig, secondsToRed } from "../../scripts/run-mutant.ts";
import type { Measure } from "../measure.ts";

export const firstRed: Measure = {
  rounds: 1,
  async prepare() {
    await withScratch(buildMutants);
    await ensureMutantSuite();
  },
  async round() {
    const { binary, flags } = await buildMutants(rigHome());
    const times: number[] = [];
    for (const name of await listed(binary, "--list")) {
      const report = await runRig(join(rigHome(), name), [...flags, ...mutantFlags(name)]);
      if (report.verdict === "fail") times.push(secondsToRed(report));
    }
    const what = "From the first test to the first red, over the caught mutants";
    return [{ what, unit: "s", value: median(times), target: { value: 90 } }];
  },
};
