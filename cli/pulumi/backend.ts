import { existsSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { badInput } from "../../lib/errors.ts";
import { namesIn, writePrivate } from "../../lib/host/files.ts";
import { isAlive, ownTag } from "../../lib/host/orphans.ts";
import { commandLine } from "../../lib/host/process-table.ts";
import { configPath, projectName, rigHome, StackFolder } from "../../lib/paths.ts";
import { refuseWhileTested } from "../../lib/stack/test-lock.ts";
import { leftoversOfRuns } from "../leftovers.ts";

/**
 * The local backend's files for one stack, where Pulumi has no command that will do: it cannot tell
 * a live lock from a dead one, `stack rm` leaves history and backups, and it may not be built yet.
 */
export class StackState {
  private readonly checkpoint: string;
  private readonly locks: string;
  /** Names the `rig run` process that will destroy the stack. */
  private readonly runRecord: string;

  constructor(
    private readonly stack: string,
    private readonly home: string = rigHome(),
  ) {
    this.checkpoint = this.path("stacks", projectName, `${stack}.json`);
    this.locks = this.path("locks", "organization", projectName, stack);
    this.runRecord = join(home, "runs", stack);
  }

  static throwaways(home: string): string[] {
    return namesIn(join(home, "runs"));
  }

  exists(): boolean {
    return existsSync(this.checkpoint);
  }

  isLocked(): boolean {
    return this.lockFiles().length > 0;
  }

  /** Records that this process will destroy the stack. */
  markThrowaway(): void {
    writePrivate(this.runRecord, ownTag());
  }

  unmarkThrowaway(): void {
    rmSync(this.runRecord, { force: true });
  }

  isAbandoned(): boolean {
    return existsSync(this.runRecord) && !this.liveRun();
  }

  /** Who is changing the stack now, if anyone. */
  holder(): string | undefined {
    const run = this.liveRun();
    if (run && run !== ownTag()) return `\`rig run\`, process ${parseInt(run)}`;
    for (const path of this.lockFiles()) {
      // A run that was killed as it wrote its lock leaves an empty file.
      const { pid, hostname: host } = JSON.parse(readFileSync(path, "utf8") || "{}") as {
        pid?: number;
        hostname?: string;
      };
      if (!pid) continue;
      if (host !== hostname())
        return `process ${pid} on ${host}. If that has ended, delete ${path}`;
      // The ID may have been recycled.
      if (/pulumi/.test(commandLine(pid))) return `process ${pid}`;
    }
    return undefined;
  }

  /** Ends what killed runs left running, and refuses a stack that a live process is using. */
  async claim(): Promise<void> {
    for (const { remove } of leftoversOfRuns(this.home)) await remove();
    refuseWhileTested(StackFolder.of(this.stack, this.home));
    const holder = this.holder();
    if (holder) {
      throw badInput(
        `Stack ${this.stack} is being changed by ${holder}. Wait for that to end, or interrupt it.`,
      );
    }
    if (this.isAbandoned()) this.unmarkThrowaway();
  }

  removeLocks(): void {
    rmSync(this.locks, { recursive: true, force: true });
  }

  /** Removes the stack's configuration as well as its state. */
  forget(): void {
    this.remove();
    rmSync(configPath(this.stack, this.home), { force: true });
  }

  /** Removes the state, with the history and backups that `pulumi stack rm` would leave. */
  remove(): void {
    const history = ["history", "backups"].map((kind) => this.path(kind, projectName, this.stack));
    const states = ["", ".attrs", ".bak", ".bak.attrs"].map((suffix) => this.checkpoint + suffix);
    for (const path of [...states, this.locks, ...history, this.runRecord])
      rmSync(path, { recursive: true, force: true });
  }

  private liveRun(): string | undefined {
    const tag = existsSync(this.runRecord) && readFileSync(this.runRecord, "utf8");
    return tag && isAlive(tag) ? tag : undefined;
  }

  private lockFiles(): string[] {
    return namesIn(this.locks)
      .filter((name) => name.endsWith(".json"))
      .map((name) => join(this.locks, name));
  }

  private path(...parts: string[]): string {
    return join(this.home, ".pulumi", ...parts);
  }
}
