import { judge } from "../../../engine/judge/judge.ts";
import { newReport } from "../../../engine/report/report.ts";
import { parseSettings } from "../../../lib/settings/index.ts";

export const subject = { name: "fork", karpenterVersion: "v1.5.0", selfTest: false, warnings: [] };

export function reportWith(fields) {
  const blank = newReport({ stack: "dev", settings: parseSettings({}, "/"), subject });
  return { ...blank, verdict: "fail", ...fields };
}

export const at = (second) => new Date(Date.UTC(2025, 0, 1) + second * 1000).toISOString();

/** The record of a test that ran, named as "scenario: name" or as a spec. */
export function ran(id, more = {}) {
  const [name, scenario = "core"] = id.split(": ").reverse();
  return {
    scenario,
    name,
    seconds: 1,
    ending: "ran",
    errors: [],
    violations: [],
    writes: [],
    ...more,
  };
}

export function failed(id, error = {}, more = {}) {
  return ran(id, {
    errors: [{ kind: "check", message: "It is wrong.", at: at(100), ...error }],
    ...more,
  });
}

export function judged(tests, record = {}, header = {}) {
  return judge({ ...reportWith(header), record: { tests, errors: [], bugs: [], ...record } });
}
