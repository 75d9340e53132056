import { existsSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { badInput } from "../../lib/errors.ts";
import { namesIn, writePrivate } from "../../lib/host/files.ts";
import { isAlive, ownTag } from "../../lib/host/orphans.ts";
import { commandLine } from "../../lib/host/process-table.ts";
import { configPath, projectName, rigHome, StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { leftoversOfRuns } from "../leftovers.ts";

interface Deployment {
  resources?: unknown[];
  pending_operations?: unknown[];
}

/** What the local backend knows of one stack. Reading its files spares a start of the CLI. */
export class StackState {
  private readonly checkpoint: string;
  private readonly locks: string;
  /** Names the `rig run` that will destroy the stack, for as long as it means to. */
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

  hasResources(): boolean {
    return Boolean(this.latest().resources?.length);
  }

  isEmpty(): boolean {
    return !this.hasResources() && !this.latest().pending_operations?.length;
  }

  /** Records that this process will destroy the stack, until the returned function is called. */
  markThrowaway(): () => void {
    writePrivate(this.runRecord, ownTag());
    return () => rmSync(this.runRecord, { force: true });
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

  /** Clears up after a run that was killed, and refuses to go on beside one that is alive. */
  async recover(): Promise<void> {
    for (const { remove } of leftoversOfRuns(this.home)) await remove();
    const holder = this.holder();
    if (holder) {
      throw badInput(
        `Stack ${this.stack} is being changed by ${holder}. Wait for that to end, or interrupt it.`,
      );
    }
    if (this.isAbandoned()) rmSync(this.runRecord, { force: true });
    if (this.lockFiles().length === 0) return;
    // A killed first update has started daemons, and saved no state that knows of them.
    if (!this.hasResources()) await removeStackFolder(StackFolder.of(this.stack, this.home));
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

  private latest(): Deployment {
    if (!this.exists()) return {};
    const { checkpoint } = JSON.parse(readFileSync(this.checkpoint, "utf8")) as {
      checkpoint: { latest?: Deployment };
    };
    return checkpoint.latest ?? {};
  }

  private path(...parts: string[]): string {
    return join(this.home, ".pulumi", ...parts);
  }
}
