import { median } from "../engine/judge/baseline.ts";
import { table } from "../engine/report/summary.ts";
import type { Reading } from "./measure.ts";

function short(value: number): number {
  return Number(value.toPrecision(3));
}

function withSpread(values: number[], unit: string): string {
  const spread = `${short(Math.min(...values))} to ${short(Math.max(...values))}`;
  return `${short(median(values))} ${unit} (${values.length > 1 ? spread : "one round"})`;
}

function rowOf({ what, unit, baseline, target }: Reading, rounds: Reading[]): string[] {
  const values = rounds.map(({ value }) => value);
  const baselines = rounds.flatMap((round) => round.baseline?.value ?? []);
  const ratio = median(values) / median(baselines);
  const [reached, limit, limitUnit] =
    "ratio" in target ? [ratio, target.ratio, "times"] : [median(values), target.value, unit];
  const verdict = Number.isNaN(reached) ? "no baseline" : reached <= limit ? "met" : "MISSED";
  return [
    what,
    withSpread(values, unit),
    baseline ? `${baseline.what}: ${withSpread(baselines, unit)}` : "",
    baseline ? ratio.toFixed(2) : "",
    `${limit} ${limitUnit}: ${verdict}`,
  ];
}

/** In Markdown: for each figure, the median of its rounds, their range, and the ratio of medians. */
export function renderTable(readings: Reading[]): string {
  const figures = new Map(readings.map((reading) => [reading.what, reading]));
  const rows = [...figures.values()].map((figure) =>
    rowOf(
      figure,
      readings.filter(({ what }) => what === figure.what),
    ),
  );
  return table(["Measure", "Median", "Baseline", "Ratio", "At most"], rows);
}
