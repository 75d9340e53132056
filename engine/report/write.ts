import type { OutFolder, ReportFile } from "../../lib/out-folder.ts";
import type { StackFolder } from "../../lib/paths.ts";
import { withError } from "../judge/verdict.ts";
import { renderHtml } from "./html.ts";
import { renderJunit } from "./junit.ts";
import type { Report } from "./report.ts";
import { renderSummary } from "./summary.ts";

const renderers: [ReportFile, (report: Report) => string][] = [
  ["report.json", (report) => `${JSON.stringify(report, null, 2)}\n`],
  ["junit.xml", renderJunit],
  ["summary.md", renderSummary],
  ["report.html", renderHtml],
];

export function writeReport(out: OutFolder, report: Report): void {
  for (const [file, render] of renderers) out.write(file, render(report));
}

/**
 * Writes a run's last report, with a stack's logs, and returns it. It does not throw: if the disk is
 * full, the report that it returns says so, and the caller goes on to clean up.
 */
export function publish(out: OutFolder, report: Report, logsOf?: StackFolder): Report {
  try {
    if (logsOf) out.copyLogs(logsOf.logs);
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
