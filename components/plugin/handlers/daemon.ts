import { CheckFailed, type Fault, RigError } from "../../../lib/errors.ts";
import { Daemons } from "../../../lib/host/daemons.ts";
import { type HealthCheck, probe } from "../../../lib/host/health.ts";
import { decidingLine, isPermanentError, LogTail, shorten } from "../../../lib/host/logs.ts";
import { isRunning, type ProcessRecord } from "../../../lib/host/process-table.ts";
import { StackFolder } from "../../../lib/paths.ts";
import { providerComponent } from "../../../lib/stack/description.ts";
import { recordStartFailure } from "../../../lib/stack/start-failure.ts";
import { refuseWhileTested } from "../../../lib/stack/test-lock.ts";
import { waitFor } from "../../../lib/wait.ts";
import type { Handler } from "../handler.ts";

export type Readiness = (HealthCheck | { logLine: string }) & {
  seconds?: number;
};

export interface Inputs {
  folder: string;
  name: string;
  file: string;
  args: string[];
  env: Record<string, string>;
  ready: Readiness;
  /** Fail on a Forbidden error: its RBAC exists before it starts, so a retry cannot help. */
  failWhenForbidden: boolean;
  /** Whatever else should restart it by changing, such as its binary's hash. */
  triggers: string[];
}

const readySeconds = 90;
const refusalsBeforeFailing = 3;
const linesKept = 500;

/** A host process: created when it is healthy, and gone when it has died. */
export const daemon: Handler<Inputs, ProcessRecord> = {
  async create({ name, file, args, env, ready, failWhenForbidden, ...inputs }, { signal }) {
    const folder = new StackFolder(inputs.folder);
    const daemons = new Daemons(folder);
    const cwd = folder.workDir(name);
    const tail = new LogTail(folder.log(name));
    let lines: string[] = [];
    let refusals: string[] = [];
    let hasSaidReady = false;
    // The user's environment may hold credentials and proxies, so a daemon does not inherit it.
    const bare = { PATH: process.env.PATH ?? "", HOME: cwd, TMPDIR: cwd };
    const command = { file, args, cwd, env: { ...bare, ...env } };
    daemons.declare(name, command);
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
      if (refusal) throw new CheckFailed(`${name} cannot start: ${shorten(refusal)}`);
      const seen = "url" in ready ? await probe(ready) : hasSaidReady || "no sign of it in its log";
      return seen === true || `${seen}. Its log says: ${decidingLine(lines)}`;
    };
    try {
      await waitFor(`${name} to be ready`, isReady, {
        seconds: ready.seconds ?? readySeconds,
        signal,
      });
    } catch (error) {
      await daemons.stop(name);
      if (error instanceof CheckFailed)
        recordStartFailure(folder, new RigError(error.message, faultOfStart(name, daemons)));
      throw error;
    }
    return record;
  },
  exists({ folder, name, ...record }) {
    const daemons = new Daemons(new StackFolder(folder));
    const declared = daemons.declared(name);
    // A test may have started the same command again, as another process.
    return declared ? !declared.isDisplaced && Boolean(daemons.running(name)) : isRunning(record);
  },
  delete({ folder: path, name }) {
    const folder = new StackFolder(path);
    refuseWhileTested(folder);
    return new Daemons(folder).stop(name);
  },
};

/** A provider cannot be expected to start while another daemon of the stack is down. */
function faultOfStart(name: string, daemons: Daemons): Fault {
  const isStackUp = daemons.names().every((other) => daemons.running(other));
  return name === providerComponent && isStackUp ? "provider" : "rig";
}
