import { phases, type ScaleResult } from "../../lib/results.ts";

const percentiles = {
  "First node": 0,
  Median: 50,
  "90th percentile": 90,
  "99th percentile": 99,
  "Last node": 100,
};

export const phaseHeader = ["Phase", ...Object.keys(percentiles)];

/** For each phase, when that share of the nodes had reached it, by nearest rank. */
export function phaseRows({ perNode }: ScaleResult): (string | number)[][] {
  return phases.map((phase) => {
    const times = perNode.flatMap(({ seconds }) => seconds[phase] ?? []).sort((a, b) => a - b);
    const at = (percent: number): number | string =>
      times[Math.max(0, Math.ceil((percent * times.length) / 100) - 1)] ?? "";
    return [phase, ...Object.values(percentiles).map(at)];
  });
}

export function scaleSentence({ nodes, outSeconds, inSeconds }: ScaleResult): string {
  return `${nodes} nodes: out in ${outSeconds} s, back to zero in ${inSeconds} s. Seconds from the first pod:`;
}
