import { cpus, loadavg } from "node:os";
import type { StackFolder } from "../paths.ts";
import { Daemons } from "./daemons.ts";
import { allPids, fromProc, statFields } from "./process-table.ts";

/** The daemon that runs the hollow kubelets, which count as a component of their own. */
export const hollowHost = "hollow-host";
export const hollowKubelets = "hollow-kubelets";

// Linux shows CPU time in these units on every platform.
const ticksPerSecond = 100;

export interface ComponentUsage {
  name: string;
  cpuSeconds: number;
  memoryMiB: number;
}

export interface Usage {
  cores: number;
  busyPercent: number;
  /** Empty where the components are not processes of this Linux host. */
  components: ComponentUsage[];
}

interface Process {
  pid: number;
  parent: number;
  cpuSeconds: number;
  /** Of the children that have ended. */
  reapedCpuSeconds: number;
}

export function processOf(pid: number): Process {
  const fields = statFields(pid).map(Number);
  const seconds = (from: number): number => sum(fields.slice(from, from + 2)) / ticksPerSecond;
  return { pid, parent: fields[1] ?? 0, cpuSeconds: seconds(11), reapedCpuSeconds: seconds(13) };
}

/** The proportional set size: a page that many kubelets share counts once. */
function memoryMiB({ pid }: Process): number {
  return Number(/^Pss: +(\d+)/m.exec(fromProc(pid, "smaps_rollup"))?.[1] ?? 0) / 1024;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Each daemon's CPU time so far and its memory now, with its children's. Only Linux tells. */
export function usageOf(folder: StackFolder): ComponentUsage[] {
  if (process.platform !== "linux") return [];
  const daemons = new Daemons(folder);
  const all = allPids().map(processOf);
  return daemons.names().flatMap((name) => {
    const leader = daemons.running(name)?.pid;
    const daemon = all.filter(({ pid }) => pid === leader);
    const children = all.filter(({ parent }) => parent === leader);
    const family = [...daemon, ...children];
    const total = (name: string, members: Process[], reapers: Process[]): ComponentUsage => ({
      name,
      cpuSeconds:
        sum(members.map((each) => each.cpuSeconds)) +
        sum(reapers.map((each) => each.reapedCpuSeconds)),
      memoryMiB: sum(members.map(memoryMiB)),
    });
    if (name !== hollowHost) return total(name, family, family);
    return [total(name, daemon, []), total(hollowKubelets, children, family)];
  });
}

/** The host's load average for each core, over the last minute. */
export function loadPerCore(): number {
  return Math.round((loadavg()[0] ?? 0) / Math.max(1, cpus().length));
}

/** Returns a function that tells for what share of the time since now a process waited for a CPU. */
export function startPressureGauge(): () => number {
  const stalledMs = (): number =>
    Number(/^some .*total=(\d+)/.exec(fromProc("pressure", "cpu"))?.[1]) / 1000;
  const [start, before] = [Date.now(), stalledMs()];
  return () => {
    // Only Linux measures it, and not every kernel.
    const share = Number.isNaN(before)
      ? (loadPerCore() - 1) / 3
      : (stalledMs() - before) / Math.max(1, Date.now() - start);
    return Number(Math.min(1, Math.max(0, share)).toFixed(2));
  };
}

function hostTime(): { idle: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const idle = sum(times.map(({ idle }) => idle));
  return {
    idle,
    all: idle + sum(times.map(({ user, nice, sys, irq }) => user + nice + sys + irq)),
  };
}

/** Returns a function that tells what the host, and the daemons of `folder`, have used since now. */
export function startMeter(folder?: StackFolder): () => Usage {
  const read = (): ComponentUsage[] => (folder ? usageOf(folder) : []);
  const before = new Map(read().map(({ name, cpuSeconds }) => [name, cpuSeconds]));
  const start = hostTime();
  return () => {
    const { idle, all } = hostTime();
    const components = read().map(({ name, cpuSeconds, memoryMiB }) => ({
      name,
      cpuSeconds: Number((cpuSeconds - (before.get(name) ?? 0)).toFixed(1)),
      memoryMiB: Math.round(memoryMiB),
    }));
    return {
      cores: cpus().length,
      busyPercent: Math.round(100 * (1 - (idle - start.idle) / Math.max(1, all - start.all))),
      components: components.sort((a, b) => b.cpuSeconds - a.cpuSeconds),
    };
  };
}
