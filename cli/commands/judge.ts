import { join } from "node:path";
import { judge as judgeRun } from "../../engine/judge/judge.ts";
import { byRun, merged } from "../../engine/judge/merge.ts";
import { exitCodeOf, gravest } from "../../engine/judge/verdict.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { ConsoleOutput } from "../console.ts";
import { readPart, refuseOverwriting, relocated, writeJoined } from "../saved-runs.ts";

/** Judges saved runs again, each by itself. Without `expect`, each keeps the known bugs that it ran with. */
export function judge(paths: string[], flags: { expect?: string; out?: string }): number {
  const bugs =
    flags.expect === undefined ? undefined : flags.expect ? readExpectations(flags.expect) : [];
  const all = paths.map(readPart);
  const runs = byRun(all).map((parts, index, { length }) => {
    const out =
      flags.out && new OutFolder("", length > 1 ? join(flags.out, `${index + 1}`) : flags.out);
    if (out) refuseOverwriting(all, out);
    const run = parts[0] && parts.length === 1 ? parts[0].report : merged(relocated(parts), false);
    return {
      parts,
      out,
      report: judgeRun({ ...run, record: { ...run.record, bugs: bugs ?? run.record.bugs } }),
    };
  });
  for (const { parts, out, report } of runs) {
    if (out) writeJoined(out, report, parts);
    new ConsoleOutput().verdict(report, out ? out.path : undefined);
  }
  return exitCodeOf({ fault: gravest(runs.map(({ report }) => report.fault)) });
}
