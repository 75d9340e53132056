import { decidingFault, verdictOf } from "../../../engine/judge/verdict.ts";
import { newReport } from "../../../engine/report/report.ts";
import { parseSettings } from "../../../lib/settings/index.ts";

export const subject = { name: "fork", karpenterVersion: "v1.5.0", selfTest: false, warnings: [] };

export function reportWith(fields) {
  const blank = newReport({ stack: "dev", settings: parseSettings({}, "/"), subject });
  return { ...blank, verdict: "fail", ...fields };
}

export function verdictOn(findings) {
  return verdictOf(decidingFault({ violations: [], ...findings })).verdict;
}
