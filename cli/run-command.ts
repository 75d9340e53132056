import { CommanderError } from "commander";
import { describeError, exitCodes, culpritOf } from "../lib/errors.ts";
import { markChildren } from "../lib/host/orphans.ts";
import { interrupt, interruption } from "./interruption.ts";
import { endIfSupervised, reportUncaught } from "./supervisor/reporting.ts";

/** Runs a command as the whole of this process, and sets its exit status. */
export async function runCommand(command: () => Promise<number | void>): Promise<void> {
  markChildren();
  // A reader such as `head` may leave early, and clean-up must still go on.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  let statusOfCrash: number | undefined;
  // Node would exit at once, with the status that blames the provider, and leave the stack running.
  const onUncaught = (thrown: unknown): void => {
    const error = reportUncaught(thrown);
    if (statusOfCrash === undefined) console.error(describeError(error));
    process.exitCode = statusOfCrash ??= statusOf(error);
    interrupt(error);
  };
  process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);

  let status: number = exitCodes.ok;
  try {
    status = (await command()) ?? exitCodes.ok;
  } catch (thrown) {
    const error: unknown = interruption.aborted ? interruption.reason : thrown;
    if (error instanceof CommanderError) {
      status = error.exitCode === 0 ? exitCodes.ok : exitCodes.input;
    } else if ((error as NodeJS.ErrnoException).code !== "EPIPE") {
      if (statusOfCrash === undefined) console.error(describeError(error));
      status = statusOf(error);
    }
  }
  process.exitCode = statusOfCrash ?? status;
  await endIfSupervised(statusOfCrash ?? status);
}

/** Only a report can blame the provider. */
function statusOf(error: unknown): number {
  return culpritOf(error) === "input" ? exitCodes.input : exitCodes.rig;
}
