// What `rig merge` and `rig judge` share.
import { dirname, join, relative } from "node:path";
import { readReport, reportPath } from "../engine/record/read-report.ts";
import type { Report } from "../engine/record/report.ts";
import { writeReport } from "../engine/report/write.ts";
import { badInput } from "../lib/errors.ts";
import type { OutFolder } from "../lib/out-folder.ts";

export interface Part {
  report: Report;
  /** Where it and its logs are. */
  folder: string;
}

export function readPart(path: string): Part {
  return { report: readReport(path), folder: dirname(reportPath(path)) };
}

export function refuseOverwriting(parts: Part[], out: OutFolder): void {
  if (parts.some(({ folder }) => relative(folder, out.path) === ""))
    throw badInput(`--out is ${out.path}, which holds a report to be read. Name another folder.`);
}

/** Where a shard's logs go in a joined report. */
function logsOf({ report }: Part): string {
  return report.shard ? `logs/shard-${report.shard.index}` : "logs";
}

/** The reports, with their evidence where `writeJoined` puts it. */
export function relocated(parts: Part[]): Report[] {
  return parts.map((part) => {
    const { record } = part.report;
    const tests = record.tests.map((test) => ({
      ...test,
      evidence: test.evidence?.replace(/^logs/, logsOf(part)),
    }));
    return { ...part.report, record: { ...record, tests } };
  });
}

export function writeJoined(out: OutFolder, report: Report, parts: Part[]): void {
  out.check();
  out.clear();
  for (const part of parts)
    out.copyLogs(join(part.folder, "logs"), report.shard ? "logs" : logsOf(part));
  writeReport(out, report);
}
