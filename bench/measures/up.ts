import type { Measure } from "../measure.ts";
import { replay } from "../replay.ts";
import { upToProvider } from "../stack.ts";

export const up: Measure = {
  rounds: 3,
  round: async () => [
    {
      what: "Warm up to a ready provider",
      unit: "s",
      value: await upToProvider(),
      baseline: { what: "No Pulumi", value: await replay() },
      target: { ratio: 2.5 },
    },
  ],
};
