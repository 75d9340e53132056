import { join } from "node:path";
import { interruption } from "../../cli/interruption.ts";
import { rigHome, rigScript } from "../../lib/paths.ts";
import { firstRelease, unpackRelease, setUpRelease } from "../../scripts/releases.ts";
import type { Measure } from "../measure.ts";
import { rig } from "../stack.ts";

async function coldMinutes(script: string, caches: string): Promise<number> {
  const empty = { RIG_CACHE: join(caches, "rig"), GOCACHE: join(caches, "go"), RIG_BUNDLE: "" };
  return (await rig(["setup"], empty, script)) / 60;
}

export const setup: Measure = {
  rounds: 1,
  prepare: () => setUpRelease(firstRelease, interruption),
  async round() {
    const home = rigHome();
    const before = await coldMinutes(await unpackRelease(firstRelease, home), join(home, "before"));
    return [
      {
        what: "Cold set-up, less downloads",
        unit: "min",
        value: await coldMinutes(rigScript, join(home, "now")),
        baseline: { what: firstRelease, value: before },
        target: { ratio: 0.75 },
      },
    ];
  },
};
