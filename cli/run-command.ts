import { CommanderError } from "commander";
import { describeError, exitCodes, culpritOf } from "../lib/errors.ts";
import { markChildren } from "../lib/host/orphans.ts";
import { interrupt, interruption } from "./interruption.ts";

/** Runs a command as the whole of this process, and sets its exit status. */
export async function runCommand(command: () => Promise<number | void>): Promise<void> {
  markChildren();
  // A reader such as `head` may leave early, and clean-up must still go on.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  // Node would exit at once, with the status that blames the provider, and leave the stack running.
  process.on("uncaughtException", (error) => {
    console.error(describeError(error));
    process.exitCode = exitCodes.rig;
    interrupt(error);
  });

  try {
    const exitCode = (await command()) ?? exitCodes.ok;
    process.exitCode ??= exitCode;
  } catch (thrown) {
    const error: unknown = interruption.aborted ? interruption.reason : thrown;
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? exitCodes.ok : exitCodes.input;
    } else if ((error as NodeJS.ErrnoException).code !== "EPIPE") {
      console.error(describeError(error));
      // Only a report can blame the provider.
      process.exitCode = culpritOf(error) === "input" ? exitCodes.input : exitCodes.rig;
    }
  }
}
