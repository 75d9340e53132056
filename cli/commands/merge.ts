import { dirname, join, relative } from "node:path";
import { compare, compared, measuredIn } from "../../engine/judge/baseline.ts";
import { featuresIn } from "../../engine/judge/features.ts";
import { merged } from "../../engine/judge/merge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { readReport, reportPath } from "../../engine/record/read-report.ts";
import { writeReport } from "../../engine/report/write.ts";
import { badInput } from "../../lib/errors.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { ConsoleOutput } from "../console.ts";

export function merge(paths: string[], flags: { out?: string; baseline?: string }): number {
  const out = new OutFolder("merged", flags.out);
  const earlier = flags.baseline ? measuredIn(readReport(flags.baseline)) : undefined;
  const parts = paths.map((path, position) => {
    const report = readReport(path);
    const folder = dirname(reportPath(path));
    if (relative(folder, out.path) === "") {
      throw badInput(`--out is ${out.path}, which holds a report to merge. Name another folder.`);
    }
    const logs = `logs/shard-${report.shard?.index ?? position + 1}`;
    for (const test of report.tests) test.evidence &&= test.evidence.replace(/^logs/, logs);
    return { report, from: join(folder, "logs"), to: logs };
  });
  const report = merged(parts.map((part) => part.report));
  report.tests = compared(report.tests, earlier?.tests);
  report.comparison = earlier && compare(earlier, measuredIn(report));
  report.features = featuresIn(measuredIn(report), report.comparison?.lostFeatures);
  out.check();
  out.clear();
  for (const { from, to } of parts) out.copyLogs(from, to);
  writeReport(out, report);
  new ConsoleOutput().verdict(report, out.path);
  return exitCodeOf(report);
}
