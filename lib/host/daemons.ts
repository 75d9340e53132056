import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { RigError } from "../errors.ts";
import type { StackFolder } from "../paths.ts";
import { TimeoutError, waitFor } from "../wait.ts";
import { namesIn, readJson, writePrivate } from "./files.ts";
import type { HealthCheck } from "./health.ts";
import { daemonMark, familyOf, killAll } from "./orphans.ts";
import { isRunning, type ProcessRecord, startTime } from "./process-table.ts";

export interface Command {
  file: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/** How the stack says that a daemon should run. */
export interface Declaration {
  command: Command;
  ready: (HealthCheck | { logLine: string }) & { seconds?: number };
  /** Fail on a Forbidden error: its RBAC exists before it starts, so a retry cannot help. */
  failWhenForbidden: boolean;
  /** It has a newer binary than Pulumi's state knows of. */
  isRebuilt?: true;
  /** A test has stopped the daemon, or runs it in another way. */
  isDisplaced?: true;
}

const graceSeconds = 2;

/** The long-lived processes of one stack, recorded in its folder as soon as they start. */
export class Daemons {
  constructor(private readonly folder: StackFolder) {}

  names(): string[] {
    return namesIn(this.folder.processRecords)
      .filter((file) => file.endsWith(".json"))
      .map((file) => basename(file, ".json"));
  }

  /** The daemon's process, if it is alive. */
  running(name: string): ProcessRecord | undefined {
    try {
      const record = JSON.parse(readFileSync(this.recordPath(name), "utf8")) as ProcessRecord;
      return isRunning(record) ? record : undefined;
    } catch (error) {
      // Another process may have just stopped it and removed the record.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  /** Starts a daemon in a process group of its own, so that it outlives `pulumi up`. */
  async start(name: string, { file, args, env, cwd }: Command): Promise<ProcessRecord> {
    await this.stop(name);
    for (const dir of [cwd, this.folder.logs]) mkdirSync(dir, { recursive: true, mode: 0o700 });
    const log = openSync(this.folder.log(name), "a", 0o600);
    const child = spawn(file, args, {
      cwd,
      env: { ...env, ...daemonMark(this.folder.path, name) },
      detached: true,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    const record = { pid: child.pid, started: startTime(child.pid) ?? "ended at once" };
    writePrivate(this.recordPath(name), JSON.stringify(record));
    child.unref();
    return record;
  }

  async stop(name: string): Promise<void> {
    const record = this.running(name);
    if (record) {
      await endGroup(record, "SIGTERM", graceSeconds).catch((error: unknown) => {
        if (!(error instanceof TimeoutError)) throw error;
        return endGroup(record, "SIGKILL", 30);
      });
    }
    await this.endChildren(name);
    rmSync(this.recordPath(name), { force: true });
  }

  /** Ends a daemon as a crash would. */
  async kill(name: string): Promise<void> {
    const record = this.running(name);
    if (record) await endGroup(record, "SIGKILL", 30);
    await this.endChildren(name);
  }

  declare(name: string, declaration: Declaration): void {
    writePrivate(this.declarationPath(name), JSON.stringify(declaration));
  }

  /** Nothing for a daemon that is not the stack's own. */
  declared(name: string): Declaration | undefined {
    return readJson(this.declarationPath(name)) as Declaration | undefined;
  }

  /** For a daemon that must be the stack's own. */
  declarationOf(name: string): Declaration {
    const declared = this.declared(name);
    if (declared) return declared;
    throw new RigError(
      `Stack ${this.folder.name} has no record of how to start ${name}. Run \`rig up\`.`,
    );
  }

  /** The daemon must be started and declared again in the end. */
  displace(name: string): void {
    this.declare(name, { ...this.declarationOf(name), isDisplaced: true });
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.names().map((name) => this.stop(name)));
  }

  /** A child that outlived the daemon, or left its group, would run beside the next one. */
  private async endChildren(name: string): Promise<void> {
    if (existsSync(this.recordPath(name))) await killAll(() => familyOf(this.folder.path, name));
  }

  private declarationPath(name: string): string {
    return join(this.folder.processRecords, `${name}.command`);
  }

  private recordPath(name: string): string {
    return join(this.folder.processRecords, `${name}.json`);
  }
}

async function endGroup(record: ProcessRecord, signal: string, seconds: number): Promise<void> {
  try {
    process.kill(-record.pid, signal);
  } catch (error) {
    if (isRunning(record)) throw error;
  }
  const ended = (): true | string => !isRunning(record) || "it still runs";
  await waitFor(`process ${record.pid} to end after ${signal}`, ended, { seconds });
}
