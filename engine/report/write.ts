import { basename } from "node:path";
import { sizesBelow } from "../../lib/host/files.ts";
import type { OutFolder, ReportFile } from "../../lib/out-folder.ts";
import type { StackFolder } from "../../lib/paths.ts";
import { withError } from "../judge/judge.ts";
import { evidenceFolder } from "../record/record.ts";
import type { Report } from "../record/report.ts";
import { workerLogs } from "../run/workers.ts";
import { renderHtml } from "./html.ts";
import { renderJunit } from "./junit.ts";
import { renderSummary } from "./summary.ts";

const renderers: [ReportFile, (report: Report) => string][] = [
  ["report.json", (report) => `${JSON.stringify(report, null, 2)}\n`],
  ["junit.xml", renderJunit],
  ["summary.md", renderSummary],
  ["report.html", renderHtml],
];

/** A stack's logs, and how much of each is from before this run. */
export interface RunLogs {
  folder: string;
  earlier: Record<string, number>;
}

/** Below a stack's logs, what each run of the tests writes anew. */
export const logsOfOneRun = [basename(evidenceFolder), workerLogs];

export function logsFromNow({ logs: folder }: StackFolder): RunLogs {
  const kept = Object.entries(sizesBelow(folder)).filter(
    ([file]) => !logsOfOneRun.some((subfolder) => file.startsWith(`${subfolder}/`)),
  );
  return { folder, earlier: Object.fromEntries(kept) };
}

export function writeReport(out: OutFolder, report: Report): void {
  for (const [file, render] of renderers) out.write(file, render(report));
}

/**
 * Writes a run's last report, with a stack's logs, and returns it. It does not throw: if the disk is
 * full, the report that it returns says so, and the caller goes on to clean up.
 */
export function publish(out: OutFolder, report: Report, logs?: RunLogs): Report {
  try {
    if (logs) out.copyLogs(logs.folder, "logs", logs.earlier);
    writeReport(out, report);
    return report;
  } catch (error) {
    const failed = withError(report, error);
    try {
      out.clear();
      writeReport(out, failed);
    } catch {
      // The console is the only place left to say it.
    }
    return failed;
  }
}
