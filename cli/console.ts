import { stripVTControlCharacters } from "node:util";
import { createLogUpdate } from "log-update";
import type { ViolationRecord } from "../engine/record/record.ts";
import { type Report } from "../engine/record/report.ts";
import type { TestResult } from "../engine/record/results.ts";
import { bugRows } from "../engine/report/bugs.ts";
import { featureRows } from "../engine/report/features.ts";
import { problems } from "../engine/report/problems.ts";
import { remarks } from "../engine/report/remarks.ts";
import { headline, outcomeWord, titleOf } from "../engine/report/report.ts";
import type { Progress, Running } from "../engine/run/progress.ts";
import { secondsSince } from "../lib/wait.ts";

type Stream = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };

/** Elsewhere than on a terminal: how long a silence lasts before a line says what is going on. */
const heartbeatMs = 60_000;
const violationsShownEach = 3;

function oneLine(text: string, length = 300): string {
  const line = stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** What a command prints as it works: a line for each phase, test and violation, then the verdict. */
export class ConsoleOutput implements Progress {
  private readonly live?: ReturnType<typeof createLogUpdate>;
  private readonly running = new Map<string, Running & { start: number }>();
  private readonly violations = new Map<string, number>();
  private current?: { doing: string; start: number; step?: string };
  private lastLineAt = Date.now();
  private total = 0;
  private done = 0;

  constructor(
    private readonly verbose = false,
    private readonly stream: Stream = process.stdout,
  ) {
    if (stream.isTTY && process.env.TERM !== "dumb")
      this.live = createLogUpdate(stream, { showCursor: true });
  }

  /** Runs one phase. `done` words its result, and the time is added. */
  async phase<T>(doing: string, work: () => Promise<T>, done?: (result: T) => string): Promise<T> {
    const start = Date.now();
    this.current = { doing, start };
    if (!this.live) this.notice(doing);
    const ticking = setInterval(() => this.tick(), 250);
    try {
      const result = await work();
      if (done) this.notice(`${done(result)} (${secondsSince(start)} s)`);
      return result;
    } finally {
      clearInterval(ticking);
      this.current = undefined;
      this.live?.clear();
    }
  }

  readonly pulumiLine = (line: string): void => {
    if (this.verbose) this.notice(line);
    else if (this.current && line.trim()) this.current.step = line;
  };

  planned(tests: number): void {
    this.total = tests;
    this.done = 0;
  }

  added(): void {
    this.total++;
  }

  started(test: Running): void {
    this.running.set(keyOf(test), { ...test, start: Date.now() });
  }

  ended(test: TestResult): void {
    const { outcome, scenario, seconds, broke, cause = "unknown" } = test;
    const reason = test.reason ?? (broke && `It broke ${broke.invariants.join(" and ")}.`);
    this.running.delete(keyOf(test));
    this.done++;
    if (outcome === "not-run") return;
    const how = cause === "unknown" ? "" : ` Cause: ${oneLine(cause)}.`;
    const why = reason && outcomeWord(test) !== "passed" ? `${how} ${oneLine(reason, 200)}` : "";
    const what = `${outcomeWord(test)} ${scenario}: ${oneLine(titleOf(test))}`;
    this.notice(`[${this.done}/${this.total}] ${what} (${seconds} s)${why}`);
  }

  violated({ invariant, message }: ViolationRecord): void {
    const count = (this.violations.get(invariant) ?? 0) + 1;
    this.violations.set(invariant, count);
    if (count > violationsShownEach) return;
    const last = count === violationsShownEach ? " Any more of these are in the report." : "";
    this.notice(`Violation of ${invariant}: ${oneLine(message)}${last}`);
  }

  notice(text: string): void {
    this.live?.clear();
    this.stream.write(`${text}\n`);
    this.lastLineAt = Date.now();
  }

  /** It goes to standard error unless it is a pass. */
  verdict(report: Report, folder?: string): void {
    const features = report.selection?.scenarios.includes("features") ? featureRows(report) : [];
    const lines = [
      headline(report),
      ...problems(report).map(({ title, detail }) => `${title}\n${detail.replace(/^/gm, "  ")}`),
      ...features.map(
        ([name = "", status = "", why = ""]) =>
          `${name.padEnd(30)}${status.padEnd(12)} ${oneLine(why, 160)}`,
      ),
      ...remarks(report),
      ...bugRows(report).map(
        ([name, status, reason = ""]) => `Known bug ${name}: ${status}. ${oneLine(reason)}`,
      ),
      ...(folder ? [`Reports: ${folder}`] : []),
    ];
    const stream = report.verdict === "pass" ? this.stream : process.stderr;
    stream.write(`${stripVTControlCharacters(lines.join("\n"))}\n`);
  }

  private tick(): void {
    if (!this.current) return;
    const { doing, start, step } = this.current;
    const elapsed = (since: number): number => Math.round(secondsSince(since));
    const tests = [...this.running.values()].map((test) => {
      const usual = test.usualSeconds ? `, usually ${test.usualSeconds}` : "";
      return `${elapsed(test.start)} s${usual}: ${titleOf(test)}`;
    });
    if (this.live) {
      const width = (this.stream.columns || 80) - 3;
      const details = [...tests, ...(step ? [step] : [])].map(
        (line) => `  ${oneLine(line, width)}`,
      );
      this.live([`${doing} (${elapsed(start)} s)`, ...details].join("\n"));
    } else if (Date.now() - this.lastLineAt >= heartbeatMs) {
      const others = tests.length > 1 ? `, and ${tests.length - 1} more` : "";
      const longest = tests[0] ? `Running for ${oneLine(tests[0])}${others}` : undefined;
      this.notice(longest ?? `${doing}, for ${elapsed(start)} s now`);
    }
  }
}

function keyOf({ scenario, name, round }: Running): string {
  return JSON.stringify([scenario, name, round]);
}
