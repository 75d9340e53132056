import { readFileSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { buildMissing } from "../../cli/build.ts";
import { interruption as signal } from "../../cli/interruption.ts";
import { hasCondition, isRunning, kinds, type Pod } from "../../engine/cluster/objects.ts";
import { RigError } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { sum, usageOf } from "../../lib/host/usage.ts";
import { ensureProgram, type ProgramName } from "../../lib/toolchain/programs.ts";
import { holdFor, waitFor } from "../../lib/wait.ts";
import type { Measure, Reading } from "../measure.ts";
import { client, folder, rig } from "../stack.ts";

const nodes = 20;
const idleSeconds = 30;
const asTheHostStartsIt = { GOMAXPROCS: "1", GOGC: "400" };

type Cost = Record<"CPU-s" | "millicores" | "MiB", number>;

/** What one node costs to join and start a pod, and then to do nothing. */
async function costOf(
  program: ProgramName,
  env: object,
  flags: (index: number) => string[],
): Promise<Cost> {
  const file = await ensureProgram(program);
  const names = Array.from({ length: nodes }, (_, index) => `${program}-${index}`);
  const perNode = (field: "cpuSeconds" | "memoryMiB"): number =>
    sum(usageOf(folder()).map((each) => (names.includes(each.name) ? each[field] : 0))) / nodes;
  const daemons = new Daemons(folder());
  const workload = client("workload");
  const done = new AbortController();
  const pods = await workload.watch<Pod>(kinds.pod, done.signal);
  const joined = await workload.watch(kinds.node, done.signal);
  const allWork = (): true | string => {
    const ready = joined.list().filter((node) => hasCondition(node, "Ready"));
    const working = [...ready, ...pods.list().filter(isRunning)];
    const count = working.filter(({ metadata }) => names.includes(metadata.name)).length;
    return count === 2 * nodes || `${count} Ready Nodes and Running pods`;
  };
  try {
    for (const [index, name] of names.entries()) {
      const cwd = folder().workDir(name);
      const args = [`--name=${name}`, `--kubeconfig=${folder().kubeconfig("workload")}`];
      args.push("--morph=kubelet", "--use-host-image-service=false", ...flags(index));
      await daemons.start(name, { file, args, cwd, env: { ...env, HOME: cwd, TMPDIR: cwd } });
      const containers = [{ name: "pause", image: "pause" }];
      const spec = { nodeName: name, containers, automountServiceAccountToken: false };
      const pod = { ...kinds.pod, metadata: { name, namespace: "default" }, spec };
      await workload.create(pod);
    }
    await waitFor(`${nodes} nodes of ${program}, with a pod each`, allWork, {
      seconds: 120,
      signal,
    });
    const started = perNode("cpuSeconds");
    await holdFor("the nodes to keep working", allWork, { seconds: idleSeconds, signal });
    const millicores = (1000 * (perNode("cpuSeconds") - started)) / idleSeconds;
    return { "CPU-s": started, millicores, MiB: perNode("memoryMiB") };
  } finally {
    done.abort();
    await Promise.all(
      daemons
        .names()
        .filter((name) => names.includes(name))
        .map(stop),
    );
  }
}

async function stop(name: string): Promise<void> {
  await new Daemons(folder()).stop(name);
  // The stock kubemark ignores TMPDIR, and never removes its folders.
  const log = readFileSync(folder().log(name), "utf8");
  for (const [path] of log.matchAll(/(?<=\s)\/tmp\/hollow-kubelet\.\d+/g))
    rmSync(path, { recursive: true, force: true });
}

export const hollowNode: Measure = {
  rounds: 3,
  prepare: () => buildMissing([{ build: "stock-kubemark" }]),
  async round() {
    if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
      throw new RigError(
        "The stock kubemark answers anyone, on every interface. Run this where .ci/isolated can make a network namespace.",
      );
    }
    await rig(["up", "--until=platform"]);
    const ours = await costOf("hollow-kubelet", asTheHostStartsIt, () => []);
    const stock = await costOf("stock-kubemark", {}, (index) => [
      `--kubelet-port=${10_000 + index}`,
      "--kubelet-read-only-port=0",
    ]);
    const reading = (what: string, unit: keyof Cost, ratio: number): Reading => ({
      what: `A hollow node's ${what}`,
      unit,
      value: ours[unit],
      baseline: { what: "Stock kubemark", value: stock[unit] },
      target: { ratio },
    });
    return [
      reading("start-up", "CPU-s", 0.5),
      reading("idle CPU", "millicores", 0.5),
      reading("memory", "MiB", 1),
    ];
  },
};
