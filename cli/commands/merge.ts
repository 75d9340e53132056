import { judge } from "../../engine/judge/judge.ts";
import { merged } from "../../engine/judge/merge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { readBaseline } from "../../engine/record/read-report.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { ConsoleOutput } from "../console.ts";
import { readPart, refuseOverwriting, relocated, writeJoined } from "../saved-runs.ts";

export function merge(paths: string[], flags: { out?: string; baseline?: string }): number {
  const out = new OutFolder("merged", flags.out);
  const parts = paths.map(readPart);
  refuseOverwriting(parts, out);
  const run = merged(relocated(parts));
  if (flags.baseline) run.record.earlier = readBaseline(flags.baseline);
  const report = judge(run);
  writeJoined(out, report, parts);
  new ConsoleOutput().verdict(report, out.path);
  return exitCodeOf(report);
}
