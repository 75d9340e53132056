import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { badInput } from "../../lib/errors.ts";
import { projectName, rigHome, StackFolder } from "../../lib/paths.ts";
import { startTime } from "../../lib/processes.ts";
import { removeStackFolder } from "../../lib/teardown.ts";

function backendPath(...parts: string[]): string {
  return join(rigHome(), ".pulumi", ...parts);
}

/** What the local backend knows of one stack. Reading its files spares a start of the CLI. */
export class StackState {
  private readonly checkpoint: string;
  private readonly locks: string;

  constructor(private readonly stack: string) {
    this.checkpoint = backendPath("stacks", projectName, `${stack}.json`);
    this.locks = backendPath("locks", "organization", projectName, stack);
  }

  exists(): boolean {
    return existsSync(this.checkpoint);
  }

  hasResources(): boolean {
    if (!this.exists()) return false;
    const { checkpoint } = JSON.parse(readFileSync(this.checkpoint, "utf8")) as {
      checkpoint: { latest?: { resources?: unknown[] } };
    };
    return Boolean(checkpoint.latest?.resources?.length);
  }

  /** Clears up after a run that was killed, and refuses to go on beside one that is alive. */
  async recover(): Promise<void> {
    const files = existsSync(this.locks) ? readdirSync(this.locks) : [];
    for (const file of files.filter((name) => name.endsWith(".json"))) {
      const path = join(this.locks, file);
      const lock = JSON.parse(readFileSync(path, "utf8")) as { pid: number; hostname: string };
      if (lock.hostname !== hostname() || startTime(lock.pid)) {
        throw badInput(
          `Stack ${this.stack} is being changed by process ${lock.pid} on ${lock.hostname}. ` +
            "Wait for that to end, or interrupt it.",
        );
      }
      // A killed first update has started daemons, and saved no state that knows of them.
      if (!this.hasResources()) await removeStackFolder(StackFolder.of(this.stack));
      for (const each of [path, `${path}.attrs`]) rmSync(each, { force: true });
    }
  }

  /** What `pulumi stack rm` leaves behind. */
  removeRemains(): void {
    const history = ["history", "backups"].map((kind) =>
      backendPath(kind, projectName, this.stack),
    );
    const backup = [".bak", ".bak.attrs"].map((suffix) => this.checkpoint + suffix);
    for (const path of [this.locks, ...history, ...backup])
      rmSync(path, { recursive: true, force: true });
  }
}
