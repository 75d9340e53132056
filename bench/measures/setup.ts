import { join } from "node:path";
import { rigHome } from "../../lib/paths.ts";
import type { Measure } from "../measure.ts";
import { rig } from "../stack.ts";

export const setup: Measure = {
  rounds: 1,
  async round() {
    const empty = { RIG_CACHE: join(rigHome(), "cache"), GOCACHE: join(rigHome(), "go-cache") };
    const minutes = (await rig(["setup"], empty)) / 60;
    return [
      { what: "Cold set-up, less downloads", unit: "min", value: minutes, target: { value: 18 } },
    ];
  },
};
