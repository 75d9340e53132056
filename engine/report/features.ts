import type { Report } from "../record/report.ts";

export const featureHeader = ["Feature", "Status", "Evidence"];

/** Empty if the run showed nothing of any feature. */
export function featureRows({ features = [] }: Report): string[][] {
  if (features.every(({ status }) => status === "untested")) return [];
  return features.map(({ name, status, change, reason }) => [
    name,
    change ? `${status} (${change})` : status,
    reason,
  ]);
}
