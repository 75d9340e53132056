import { interruption } from "../../cli/interruption.ts";
import { RigError } from "../../lib/errors.ts";
import { processOf, sum, usageOf } from "../../lib/host/usage.ts";
import { StackFolder } from "../../lib/paths.ts";
import { cloneStack, takeSnapshot } from "../../lib/stack/clone.ts";
import { readDescription } from "../../lib/stack/description.ts";
import type { Measure } from "../measure.ts";
import { folder, upToProvider } from "../stack.ts";
import { scaleOut } from "./hundred-nodes.ts";

/** This process's CPU time, with that of the children that have ended. */
function ownCpuSeconds(): number {
  const { cpuSeconds, reapedCpuSeconds } = processOf(process.pid);
  return cpuSeconds + reapedCpuSeconds;
}

/** The CPU time until a stack has run one pod, as its controllers still work once they are ready. */
async function cpuOf(stack: StackFolder, start: () => Promise<unknown>): Promise<number> {
  const before = ownCpuSeconds();
  await start();
  await scaleOut(stack, 1);
  return ownCpuSeconds() - before + sum(usageOf(stack).map(({ cpuSeconds }) => cpuSeconds));
}

export const worker: Measure = {
  rounds: 3,
  async round() {
    if (process.platform !== "linux") throw new RigError("CPU time is measured only on Linux.");
    let snapshot: Awaited<ReturnType<typeof takeSnapshot>>;
    const first = await cpuOf(folder(), async () => {
      await upToProvider();
      snapshot = await takeSnapshot(readDescription(folder()));
    });
    const clone = StackFolder.of("worker", folder().workers);
    const value = await cpuOf(clone, () => {
      if (!snapshot) throw new RigError("The stack cannot be cloned.");
      return cloneStack(snapshot, clone, interruption);
    });
    return [
      {
        what: "A worker stack, until it runs a pod",
        unit: "CPU-s",
        value,
        baseline: { what: "The first stack", value: first },
        target: { ratio: 0.33 },
      },
    ];
  },
};
