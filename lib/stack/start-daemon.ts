import { CheckFailed, type Culprit, RigError } from "../errors.ts";
import { Daemons, type Declaration } from "../host/daemons.ts";
import { probe } from "../host/health.ts";
import { decidingLine, describePermanentError, isPermanentError, LogTail } from "../host/logs.ts";
import { isRunning, type ProcessRecord } from "../host/process-table.ts";
import type { StackFolder } from "../paths.ts";
import { waitFor } from "../wait.ts";
import { providerComponent } from "./description.ts";

/** A daemon that did not become ready, and whose fault that is. */
export class StartFailed extends RigError {}

const readySeconds = 90;
const refusalsBeforeFailing = 3;
const linesKept = 500;

/** Starts a daemon in place of any of that name, and waits until it is ready. Stops it if it is not. */
export async function startDaemon(
  folder: StackFolder,
  name: string,
  { command, ready, failWhenForbidden }: Declaration,
  signal?: AbortSignal,
): Promise<ProcessRecord> {
  const daemons = new Daemons(folder);
  await daemons.stop(name);
  const tail = new LogTail(folder.log(name));
  let lines: string[] = [];
  let refusals: string[] = [];
  let hasSaidReady = false;
  const record = await daemons.start(name, command);

  const isReady = async (): Promise<true | string> => {
    const alive = isRunning(record);
    for (const batch of tail.batches()) {
      lines = lines.concat(batch).slice(-linesKept);
      refusals = refusals.concat(batch.filter(isPermanentError)).slice(0, refusalsBeforeFailing);
      hasSaidReady ||= "logLine" in ready && batch.some((line) => line.includes(ready.logLine));
    }
    if (!alive) throw new CheckFailed(`${name} exited as it started: ${decidingLine(lines)}`);
    const refusal = failWhenForbidden && refusals[refusalsBeforeFailing - 1];
    if (refusal) throw new CheckFailed(`${name} cannot start: ${describePermanentError(refusal)}`);
    const seen = "url" in ready ? await probe(ready) : hasSaidReady || "no sign of it in its log";
    return seen === true || `${seen}. Its log says: ${decidingLine(lines)}`;
  };
  try {
    const seconds = ready.seconds ?? readySeconds;
    await waitFor(`${name} to be ready`, isReady, { seconds, signal });
  } catch (error) {
    await daemons.stop(name);
    if (!(error instanceof CheckFailed)) throw error;
    throw new StartFailed(error.message, await culpritOfStart(name, daemons));
  }
  return record;
}

/** Starts a daemon afresh in the way that the stack last declared. */
export async function startAsDeclared(
  folder: StackFolder,
  name: string,
  signal?: AbortSignal,
): Promise<void> {
  const daemons = new Daemons(folder);
  const declared = daemons.declared(name) as Declaration;
  await startDaemon(folder, name, declared, signal);
  daemons.declare(name, { ...declared, isDisplaced: undefined });
}

/** A provider cannot be expected to start while another daemon of the stack is down or stalled. */
async function culpritOfStart(name: string, daemons: Daemons): Promise<Culprit> {
  if (name !== providerComponent) return "rig";
  const answers = daemons.names().map(async (other) => {
    const ready = daemons.declared(other)?.ready;
    return (
      Boolean(daemons.running(other)) &&
      (!ready || !("url" in ready) || (await probe(ready)) === true)
    );
  });
  return (await Promise.all(answers)).every(Boolean) ? "provider" : "rig";
}
