import { existsSync, rmSync } from "node:fs";
import { unfinished, withError } from "../engine/judge/judge.ts";
import { type Report } from "../engine/record/report.ts";
import { newReport } from "../engine/report/report.ts";
import { logsFromNow, publish, writeReport } from "../engine/report/write.ts";
import type { Selection } from "../engine/run/selection.ts";
import { type TestRequest, testStack } from "../engine/test-stack.ts";
import { culpritOf } from "../lib/errors.ts";
import type { OutFolder } from "../lib/out-folder.ts";
import { StackFolder } from "../lib/paths.ts";
import { readDescription, type StackDescription } from "../lib/stack/description.ts";
import { secondsSince } from "../lib/wait.ts";
import type { ConsoleOutput } from "./console.ts";
import { interruption } from "./interruption.ts";
import { buildPrograms, openStack, type StackRequest } from "./prepare.ts";
import { describeChanges } from "./pulumi/events.ts";
import { stackFactory } from "./pulumi/stack-factory.ts";
import type { Stack } from "./pulumi/stack.ts";
import { handOver } from "./supervisor/reporting.ts";
import { classifyUpdateFailure } from "./update-failure.ts";

/** Tests a stack that is up. Every command that tests comes through here. */
export function test(
  stack: StackDescription,
  selection: Selection,
  out: OutFolder,
  output: ConsoleOutput,
  update?: TestRequest["update"],
): Promise<Report> {
  handOver({ logs: update?.logs ?? logsFromNow(new StackFolder(stack.folder)) });
  const stacks = stackFactory(stack.settings);
  const request = {
    stack,
    selection,
    out,
    stacks,
    update,
    progress: output,
    signal: interruption,
  };
  const work = (): Promise<Report> => testStack(request);
  return output.phase(`Testing stack ${stack.stack}`, work, () => "The tests ended");
}

/**
 * Brings the stack up, then tests it unless it has passed as it is. There is a report if the tests
 * ran or the update failed. `onOpen` gets the stack before anything of it is started.
 */
export async function updateAndTest(
  request: StackRequest,
  selection: Selection | undefined,
  output: ConsoleOutput,
  onOpen?: (stack: Stack) => void,
): Promise<Report | undefined> {
  const { name, settings, slots, out } = request;
  const blank = newReport({ stack: name, settings, subject: slots.provider.subject }, selection);
  // If this process is killed, an earlier run's pass must not stand as this one's.
  const restoreReports = selection && out.withdrawReports();
  const logs = logsFromNow(StackFolder.of(name));
  let stack: Stack | undefined;
  let start = Date.now();
  try {
    if (selection) writeReport(out, unfinished(blank, "The update did not finish."));
    await buildPrograms(request);
    const opened = (stack = await openStack(request));
    onOpen?.(stack);
    start = Date.now();
    await output.phase(
      `Updating stack ${name}`,
      () => opened.up({ settings, slots }, interruption, output.pulumiLine),
      (events) => `Stack ${name} is up: ${describeChanges(events)}`,
    );
  } catch (error) {
    if (culpritOf(error) === "input") restoreReports?.();
    if (culpritOf(error) === "input" || !(selection ?? stack)) throw error;
    const cause: unknown = interruption.aborted
      ? interruption.reason
      : classifyUpdateFailure(error, request);
    out.check();
    out.clear();
    const timings = { ...blank.timings, upSeconds: secondsSince(start) };
    return publish(out, withError({ ...blank, timings }, cause), stack && logs);
  }
  const { folder } = stack;
  if (!selection || !existsSync(folder.testsDue)) return void restoreReports?.();
  const report = await test(readDescription(folder), selection, out, output, {
    seconds: secondsSince(start),
    logs,
  });
  if (report.verdict === "pass") rmSync(folder.testsDue, { force: true });
  return report;
}
