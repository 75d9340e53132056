import type { Usage } from "../../lib/host/usage.ts";
import { phases, type ScaleResult } from "../record/scale.ts";

export interface Table {
  id: string;
  caption: string;
  header: string[];
  rows: (string | number)[][];
}

const percentiles = {
  "First node": 0,
  Median: 50,
  "90th percentile": 90,
  "99th percentile": 99,
  "Last node": 100,
};

const saturatedPercent = 90;

/** For each phase, when that share of the nodes had reached it, by nearest rank. */
function phaseTable({ nodes, outSeconds, halfSeconds, inSeconds, perNode }: ScaleResult): Table {
  const rows = phases.map((phase) => {
    const times = perNode.flatMap(({ seconds }) => seconds[phase] ?? []).sort((a, b) => a - b);
    const at = (percent: number): number | string =>
      times[Math.max(0, Math.ceil((percent * times.length) / 100) - 1)] ?? "";
    return [phase, ...Object.values(percentiles).map(at)];
  });
  const steps = Object.entries({
    out: outSeconds,
    "down to half": halfSeconds,
    "back to zero": inSeconds,
  })
    .filter(([, seconds]) => seconds !== undefined)
    .map(([step, seconds]) => `${step} in ${seconds} s`);
  return {
    id: "phases",
    caption: `${nodes} nodes: ${steps.join(", ")}. Seconds from the first pod:`,
    header: ["Phase", ...Object.keys(percentiles)],
    rows,
  };
}

function usageTable({ cores, busyPercent, components }: Usage): Table {
  return {
    id: "usage",
    caption: `CPU during the scale-out, with ${cores} cores ${busyPercent}% busy, and memory at its end:`,
    header: ["Component", "CPU-seconds", "MiB"],
    rows: components.map(({ name, cpuSeconds, memoryMiB }) => [name, cpuSeconds, memoryMiB]),
  };
}

export function scaleTables(scale: ScaleResult): Table[] {
  return [phaseTable(scale), ...(scale.usage?.components.length ? [usageTable(scale.usage)] : [])];
}

export function saturationWarning(scale: ScaleResult | undefined): string | false {
  const { cores, busyPercent = 0 } = scale?.usage ?? {};
  return (
    busyPercent >= saturatedPercent &&
    `Warning: the host's ${cores} cores were ${busyPercent}% busy during the scale-out, so its time measures the host more than the provider.`
  );
}
