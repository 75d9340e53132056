import { decidingLine, LogTail } from "../../lib/host/logs.ts";
import { providerComponent, runsProvider } from "../../lib/stack/description.ts";
import { type Condition, TimeoutError, waitFor } from "../../lib/wait.ts";
import { FatalError } from "../observe/controllers.ts";
import { type Cause, causedBy } from "../record/causes.ts";
import type { TestContext } from "./context.ts";

const signOfLifeSeconds = 25;

/** The provider's log from now on, if the rig started the provider. */
export function providerLog({ stack, folder }: TestContext): LogTail | undefined {
  return runsProvider(stack) ? new LogTail(folder.log(providerComponent)) : undefined;
}

/** A provider that cannot get this far would only time out in every test that follows. */
export async function expectSignOfLife(
  what: string,
  condition: Condition,
  log: LogTail | undefined,
  signal: AbortSignal,
  cause?: Cause,
): Promise<void> {
  await waitFor(what, condition, { seconds: signOfLifeSeconds, signal }).catch((error: unknown) => {
    if (!(error instanceof TimeoutError)) throw error;
    // If the rig did not start the provider, it may well not be running.
    if (!log) throw new FatalError(`${error.message}. Start the provider, or read its log.`);
    const hint = `The provider's log says: ${decidingLine(log.newLines())}`;
    const fatal = Object.assign(new FatalError(`${error.message}. ${hint}`, "provider"), {
      cause: error,
    });
    throw cause ? causedBy(cause, fatal) : fatal;
  });
}
