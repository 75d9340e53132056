import { randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../lib/errors.ts";
import { StackFolder } from "../../lib/paths.ts";
import { evidenceFolder, type TestPlan } from "../../lib/results.ts";
import { shardOf } from "../../lib/settings/index.ts";
import type { StackDescription, Subject } from "../../lib/stack/description.ts";
import { canBeCopied, Helpers } from "../../lib/stack/helpers.ts";
import { defaultParallel, jobOf } from "../../lib/suite/schedule.ts";
import { suiteVersion, suiteWarnings } from "../../lib/toolchain/suite.ts";
import { secondsSince } from "../../lib/wait.ts";
import { expectedTests, expectedViolations } from "../expectations/apply.ts";
import { interruption } from "../interruption.ts";
import { compared } from "../report/baseline.ts";
import type { OutFolder } from "../report/out.ts";
import { newReport, type Report, verdictOf } from "../report/report.ts";
import { type Agenda, readAgenda } from "./agenda.ts";
import { withBlame } from "./blame.ts";
import { reproduction } from "./reproduce.ts";
import { type Findings, type Run, runTests } from "./run-tests.ts";

/** Tests a running stack and writes the report, which is on disk after every test too. */
export async function stage(
  description: StackDescription,
  subject: Subject,
  out: OutFolder,
): Promise<Report> {
  const { settings } = description;
  const agenda = await readAgenda(settings, subject);
  const start = Date.now();
  const warnings = [...subject.warnings, ...(agenda.core ? suiteWarnings(settings, subject) : [])];
  const blank: Report = {
    ...newReport(description.stack, { ...subject, warnings }, "error"),
    suite:
      agenda.core && `${settings.suite} of ${settings.coreDir ?? suiteVersion(settings, subject)}`,
    shard: shardOf(settings),
  };
  const reportOn = (findings: Findings): Report => ({
    ...blank,
    ...findings,
    verdict: verdictOf(findings),
    timings: { ...blank.timings, testSeconds: secondsSince(start) },
  });
  // If this process is killed, an earlier run's pass must not stand as this one's.
  const unfinished = "The tests did not finish.";
  out.write({ ...blank, error: unfinished });

  const helpers = new Helpers(description);
  await helpers.stopAll();
  for (const root of [description.folder, out.path]) {
    for (const stale of [evidenceFolder, "logs/helpers"])
      rmSync(join(root, stale), { recursive: true, force: true });
  }
  const deadline = settings.timeout
    ? [AbortSignal.timeout(Math.ceil(settings.timeout * 60_000))]
    : [];
  const cutShort = AbortSignal.any([interruption, ...deadline]);
  const run: Run = {
    description,
    scenarios: agenda.scenarios,
    plan: planOf(agenda, description),
    signal: cutShort,
  };

  const raw = await runTests({
    ...run,
    onFindings(soFar) {
      out.write(reportOn({ ...judged(soFar, agenda, description), error: unfinished }));
    },
  }).finally(() => helpers.stopAll());
  const report = reportOn(judged(raw, agenda, description));
  if (cutShort.aborted) {
    report.error = interruption.aborted
      ? messageOf(interruption.reason)
      : `The tests were stopped after ${settings.timeout} minutes (--timeout).`;
  } else if (settings.blame) report.tests = await withBlame(report.tests, subject, run);
  report.verdict = verdictOf(report);
  out.write(report);
  out.copyLogs(new StackFolder(description.folder));
  return report;
}

function planOf({ core, skips, expectations }: Agenda, description: StackDescription): TestPlan {
  const { settings, folder } = description;
  const jobs = (core?.specs ?? [])
    .filter((spec) => !skips[spec])
    .flatMap((spec) => Array.from({ length: settings.repeat }, () => jobOf(spec, settings.suite)));
  const isCheapToCopy = settings.runtime === "process" && canBeCopied(description);
  return {
    core,
    skips,
    failFastExcept: settings.failFast
      ? Object.values(expectations).flatMap((entries) => entries.map(({ name }) => name))
      : undefined,
    parallel: settings.parallel ?? (isCheapToCopy ? defaultParallel(jobs) : 1),
    seed: settings.seed ?? randomInt(1, 2 ** 31),
    reportRoot: folder,
    evidence: evidenceFolder,
  };
}

function judged(
  findings: Findings,
  { expectations, baseline }: Agenda,
  description: StackDescription,
): Findings {
  const tests = findings.tests.map((test) =>
    test.evidence || test.outcome === "failed"
      ? { ...test, reproduce: reproduction(test, description) }
      : test,
  );
  return {
    ...findings,
    tests: compared(expectedTests(tests, expectations), baseline),
    violations: expectedViolations(findings.violations, expectations),
  };
}
