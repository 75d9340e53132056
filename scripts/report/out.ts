import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { badInput, messageOf } from "../../lib/errors.ts";
import type { StackFolder } from "../../lib/paths.ts";
import { renderHtml } from "./html.ts";
import { renderJunit } from "./junit.ts";
import { headline, problems, remarks, type Report } from "./report.ts";
import { renderSummary } from "./summary.ts";

const renderers: Record<string, (report: Report) => string> = {
  "report.json": (report) => `${JSON.stringify(report, null, 2)}\n`,
  "junit.xml": renderJunit,
  "summary.md": renderSummary,
  "report.html": renderHtml,
};

/** The folder that receives a run's reports. Other files in it are left alone. */
export class OutFolder {
  readonly path: string;

  constructor(stack: string, chosen: string | undefined) {
    this.path = resolve(chosen ?? join("out", stack));
  }

  /** Proves that reports can be written, before a run spends minutes on them. */
  check(): void {
    try {
      mkdirSync(this.path, { recursive: true });
      accessSync(this.path, constants.W_OK);
    } catch (error) {
      throw badInput(
        `out: cannot write to ${this.path} (${messageOf(error)}). Name another with --out.`,
      );
    }
  }

  write(report: Report): void {
    for (const [file, render] of Object.entries(renderers))
      writeFileSync(join(this.path, file), render(report));
  }

  /** The report of a run that started no earlier than `since`. */
  read(since: number): Report | undefined {
    const path = join(this.path, "report.json");
    if (!existsSync(path)) return undefined;
    const report = JSON.parse(readFileSync(path, "utf8")) as Report;
    return Date.parse(report.startedAt) >= since ? report : undefined;
  }

  copyLogs(folder: StackFolder): void {
    if (existsSync(folder.logs)) cpSync(folder.logs, join(this.path, "logs"), { recursive: true });
  }

  /** The outcome for a terminal: on standard error unless it is a pass. */
  announce(report: Report): void {
    const lines = [
      headline(report),
      ...problems(report).map(({ title, detail }) => `${title}\n${detail.replace(/^/gm, "  ")}`),
      ...remarks(report),
      `Reports: ${this.path}`,
    ];
    (report.verdict === "pass" ? console.log : console.error)(lines.join("\n"));
  }
}
