import { resolveStack } from "../../cli/prepare.ts";
import { interruption } from "../../cli/interruption.ts";
import { Client } from "../../engine/cluster/client.ts";
import { isRunning, kinds, type Pod } from "../../engine/cluster/objects.ts";
import { lonePods, nodeClass, nodePool } from "../../engine/steps/builders.ts";
import type { StackFolder } from "../../lib/paths.ts";
import { waitFor } from "../../lib/wait.ts";
import { type Measure, timed } from "../measure.ts";
import { baselineProvider, destroy, folder, upToProvider } from "../stack.ts";

export const nodes = 100;

/** Not the scale test, which stops a provider that harms a node before it has a figure. */
export async function scaleOut(stack: StackFolder, nodes: number): Promise<number> {
  const workload = new Client(stack.kubeconfig("workload"));
  const done = new AbortController();
  const pods = await workload.watch<Pod>(kinds.pod, done.signal);
  const allRun = (): true | string => {
    const running = pods.list().filter(isRunning).length;
    return running === nodes || `${running}`;
  };
  return timed(async () => {
    const pool = nodePool("bench", {
      disruption: { consolidationPolicy: "WhenEmpty", consolidateAfter: "0s" },
    });
    for (const object of [nodeClass("bench"), pool, lonePods("bench", nodes)])
      await workload.create(object);
    await waitFor(`${nodes} Running pods`, allRun, { seconds: 600, signal: interruption });
  }).finally(() => done.abort());
}

export async function outAndDown(...flags: string[]): Promise<{ out: number; down: number }> {
  await upToProvider(...flags);
  return { out: await scaleOut(folder(), nodes), down: await destroy() };
}

export const hundredNodes: Measure = {
  rounds: 3,
  async prepare() {
    // This fetches the CRDs of the release that the provider was built on.
    if (baselineProvider) await resolveStack("bench", { provider: baselineProvider });
  },
  async round() {
    const ours = await outAndDown();
    const theirs = baselineProvider
      ? await outAndDown(`--provider=${baselineProvider}`)
      : undefined;
    return [
      {
        what: `${nodes} nodes out, reference provider`,
        unit: "s",
        value: ours.out,
        baseline: theirs && { what: "PROVIDER", value: theirs.out },
        target: { ratio: 0.4 },
      },
      { what: `destroy with ${nodes} nodes`, unit: "s", value: ours.down, target: { value: 10 } },
    ];
  },
};
