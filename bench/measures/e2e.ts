import { type Measure, timed } from "../measure.ts";
import { passingRun } from "../stack.ts";

export const e2e: Measure = {
  rounds: 3,
  round: async () => [
    {
      what: "Warm rig run, as in make e2e",
      unit: "s",
      value: await timed(passingRun),
      target: { value: 180 },
    },
  ],
};
