import { cpSync, existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { badInput } from "../../lib/errors.ts";
import { compared } from "../report/baseline.ts";
import { merged } from "../report/merge.ts";
import { OutFolder } from "../report/out.ts";
import { readReport, reportPath } from "../report/read.ts";
import { exitCodeOf } from "../report/report.ts";

export function merge(paths: string[], flags: { out?: string; baseline?: string }): number {
  const out = new OutFolder("merged", flags.out);
  const earlier = flags.baseline ? readReport(flags.baseline).tests : undefined;
  const parts = paths.map((path, position) => {
    const report = readReport(path);
    const folder = dirname(reportPath(path));
    if (relative(folder, out.path) === "") {
      throw badInput(`--out is ${out.path}, which holds a report to merge. Name another folder.`);
    }
    const logs = `logs/shard-${report.shard?.index ?? position + 1}`;
    for (const test of report.tests) test.evidence &&= test.evidence.replace(/^logs/, logs);
    return { report, from: join(folder, "logs"), to: join(out.path, logs) };
  });
  const report = merged(parts.map((part) => part.report));
  report.tests = compared(report.tests, earlier);
  out.check();
  for (const { from, to } of parts) if (existsSync(from)) cpSync(from, to, { recursive: true });
  out.write(report);
  out.announce(report);
  return exitCodeOf(report.verdict);
}
