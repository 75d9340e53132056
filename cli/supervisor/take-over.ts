// Does what a command left undone. It is loaded only then.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { withError } from "../../engine/judge/judge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { readReport } from "../../engine/record/read-report.ts";
import { type Report } from "../../engine/record/report.ts";
import { newReport } from "../../engine/report/report.ts";
import { publish } from "../../engine/report/write.ts";
import { describeError, exitCodes, RigError } from "../../lib/errors.ts";
import { namesIn } from "../../lib/host/files.ts";
import { ownTag } from "../../lib/host/orphans.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { rigHome, StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { testerOf } from "../../lib/stack/test-lock.ts";
import { ConsoleOutput } from "../console.ts";
import { StackState } from "../pulumi/backend.ts";
import { installPulumi } from "../pulumi/install.ts";
import { Stack } from "../pulumi/stack.ts";
import { destroyThrowaway } from "../throwaway.ts";
import type { Duties, Failure } from "./messages.ts";

/** Returns the exit status. `status` is the command's own, if it reached its end. */
export async function takeOver(
  failure: Failure,
  duties: Duties,
  status: number | undefined,
): Promise<number> {
  const error = new RigError(failure.message, failure.fault);
  const output = new ConsoleOutput();
  const out = duties.report && new OutFolder(duties.report.stack.stack, duties.report.out);
  const own = ownReport(duties);
  const isSaid = status === exitCodes[failure.fault];
  if (isSaid && own?.error?.includes(failure.message)) return exitCodeOf(own);

  // First, as the logs go with the stack.
  let report = out && amend(out, own, duties, error);
  const trouble = await release(duties, output).catch((thrown: unknown) => thrown);
  if (!out || !report) {
    if (!isSaid) console.error(failure.message);
    if (trouble) console.error(describeError(trouble));
    return exitCodes[failure.fault];
  }
  if (trouble) report = publish(out, withError(report, trouble));
  if (own ?? !isSaid) output.verdict(report, out.path);
  return exitCodeOf(report);
}

/** The report that this run has written so far. */
function ownReport({ report }: Duties): Report | undefined {
  try {
    const found = report && readReport(report.out);
    return found?.startedAt === report?.earlier ? undefined : found;
  } catch {
    return undefined;
  }
}

/** Undefined if the folder cannot take a report. */
function amend(
  out: OutFolder,
  own: Report | undefined,
  { report, logs }: Duties,
  error: RigError,
): Report | undefined {
  try {
    out.check();
    if (own) return publish(out, withError(own, error), logs);
    out.clear();
    return report && publish(out, withError(newReport(report.stack), error));
  } catch (thrown) {
    console.error(describeError(thrown));
    return undefined;
  }
}

/** Gives up what the command held in this process's name. Returns the failure of a destroy. */
async function release({ report, throwaway }: Duties, output: ConsoleOutput): Promise<unknown> {
  const folder = report && new StackFolder(report.stack.folder);
  if (folder && testerOf(folder) === process.pid) {
    rmSync(folder.testLock);
    await Promise.all(folder.workerStacks().map(removeStackFolder));
    rmSync(folder.workers, { recursive: true, force: true });
  }
  const scratch = join(rigHome(), "scratch");
  for (const name of namesIn(scratch).filter((each) => each.startsWith(`${ownTag()}.`)))
    rmSync(join(scratch, name), { recursive: true, force: true });
  if (!throwaway) return undefined;
  const { name, isOurs, programs } = throwaway;
  const state = new StackState(name);
  const stack = state.exists() ? new Stack(name, await installPulumi(programs)) : undefined;
  return destroyThrowaway(stack, state, isOurs, output);
}
