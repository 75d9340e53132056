import { join } from "node:path";
import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { execa } from "execa";
import { Daemons } from "../../lib/host/daemons.ts";
import { run } from "../../lib/host/exec.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { StackState } from "./backend.ts";
import { ConfigFile } from "./config-file.ts";
import { firstError, OperationError, readEvents } from "./events.ts";
import type { PulumiInstall } from "./install.ts";

/** Which of Pulumi's lines are shown. A failure is told either way. */
type Output = "all" | "news" | "none";

// A step that begins, a refresh that finds nothing, and a resource that stays as it is.
const routine = /ing \(0s\) $| refresh \([\d.]+s\) $|^ {4}\S+:\S+ \S+ {2}$/;

function shown(output: Output): (line: unknown) => Generator<unknown> {
  return function* (line) {
    if (output === "all" || (output === "news" && !routine.test(line as string))) yield line;
  };
}

/** One stack of the program, in the rig's local backend. */
export class Stack {
  readonly folder: StackFolder;
  readonly state: StackState;
  readonly config: ConfigFile;
  /** With these, a plain `pulumi` command acts on this stack. */
  readonly env: Record<string, string>;

  constructor(
    readonly name: string,
    readonly pulumi: PulumiInstall,
  ) {
    this.folder = StackFolder.of(name);
    this.state = new StackState(name);
    this.config = new ConfigFile(name);
    this.env = { ...pulumi.env, PULUMI_STACK: name, PULUMI_OPTION_CONFIG_FILE: this.config.path };
  }

  async create(): Promise<void> {
    if (this.state.exists()) return;
    await this.state.recover();
    await this.quietly("stack", "init", this.name, "--no-select");
  }

  preview(signal: AbortSignal): Promise<EngineEvent[]> {
    return this.operate(["preview"], signal, "all");
  }

  async up(signal: AbortSignal): Promise<void> {
    await this.state.recover();
    await this.stopStrandedApiServers();
    await this.operate(["up", "--yes", "--skip-preview"], signal);
  }

  /** Takes no signal: a destroy is short, and stopping half-way helps nobody. */
  async destroy(output: Output = "news"): Promise<void> {
    await this.state.recover();
    let failure: Error | undefined;
    if (this.state.hasResources()) {
      const args = ["destroy", "--yes", "--skip-preview", "--refresh=false"];
      await Promise.all([
        this.operate(args, undefined, output).catch((error: Error) => (failure = error)),
        // Pulumi would stop them a few at a time, and start slowly on the cores that they keep busy.
        new Daemons(this.folder).stopAll(),
      ]);
    }
    // A killed update may have started a daemon that the state never heard of.
    await removeStackFolder(this.folder);
    if (failure && this.reachesOut()) throw failure;
    // All else that the state may still list, or have pending, went with the folder.
    if (this.state.isEmpty()) return;
    this.state.remove();
    await this.create();
  }

  /** One whose etcd has died would keep the refresh waiting, where a dead one is noticed at once. */
  private async stopStrandedApiServers(): Promise<void> {
    const daemons = new Daemons(this.folder);
    for (const name of daemons.names().filter((each) => each.endsWith("-etcd")))
      if (!daemons.running(name)) await daemons.stop(name.replace(/etcd$/, "apiserver"));
  }

  /** Whether it has objects in a cluster of the user's, of which only Pulumi's state knows. */
  private reachesOut(): boolean {
    return Boolean(this.config.readLeniently().hollowCluster);
  }

  private options(): { cwd: string; env: NodeJS.ProcessEnv; extendEnv: false } {
    // The user's own PULUMI_ variables are meant for their own stacks.
    const ambient = Object.entries(process.env).filter(([key]) => !key.startsWith("PULUMI_"));
    const env = {
      ...Object.fromEntries(ambient),
      ...this.env,
      // No plugin has any business with the user's own clusters.
      KUBECONFIG: "/dev/null",
      // For --event-log.
      PULUMI_DEBUG_COMMANDS: "true",
      // Saving the state after every step is most of an update's time. The stack's folder records
      // each process and container anyway, though not what is made in a cluster of the user's.
      PULUMI_SKIP_CHECKPOINTS: `${!this.reachesOut()}`,
    };
    return { cwd: projectRoot, env, extendEnv: false };
  }

  private async quietly(...args: string[]): Promise<void> {
    await run(this.pulumi.cli, [...args, "--non-interactive"], this.options());
  }

  private async operate(
    args: string[],
    signal?: AbortSignal,
    output: Output = "news",
  ): Promise<EngineEvent[]> {
    signal?.throwIfAborted();
    return withScratch(async (scratch) => {
      const eventLog = join(scratch, "events.json");
      const flags = [
        "--non-interactive",
        "--suppress-progress",
        "--parallel=32",
        `--event-log=${eventLog}`,
      ];
      const { failed } = await execa(this.pulumi.cli, [...args, ...flags], {
        ...this.options(),
        stdio: ["ignore", [shown(output), "inherit"], "inherit"],
        buffer: false,
        // Out of the terminal's reach, so it gets exactly one SIGINT. A second would leave orphans.
        detached: true,
        cancelSignal: signal,
        killSignal: "SIGINT",
        forceKillAfterDelay: 90_000,
        reject: false,
      });
      signal?.throwIfAborted();
      const events = readEvents(eventLog);
      if (!failed) return events;
      throw firstError(events) ?? new OperationError(`pulumi ${args[0]} failed; see above.`);
    });
  }
}
