import { RigError } from "../../lib/errors.ts";
import { sum } from "../../lib/host/usage.ts";
import type { Measure, Reading } from "../measure.ts";
import { passingRun } from "../stack.ts";

const [few, many] = [100, 500];

async function perNode(nodes: number): Promise<Record<"s" | "MiB", number>> {
  const { scale } = await passingRun("--tests=scale", `--nodes=${nodes}`);
  if (!scale?.usage?.components.length) throw new RigError("Memory is measured only on Linux.");
  const memory = sum(scale.usage.components.map(({ memoryMiB }) => memoryMiB));
  return { s: scale.outSeconds / nodes, MiB: memory / nodes };
}

export const largest: Measure = {
  rounds: 1,
  async round() {
    const [small, large] = [await perNode(few), await perNode(many)];
    const reading = (what: string, unit: "s" | "MiB"): Reading => ({
      what: `Scale test at ${many} nodes: ${what} per node`,
      unit,
      value: large[unit],
      baseline: { what: `At ${few}`, value: small[unit] },
      target: { ratio: 1.5 },
    });
    return [reading("scale-out time", "s"), reading("memory", "MiB")];
  },
};
