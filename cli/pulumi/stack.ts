import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { execa } from "execa";
import { Daemons } from "../../lib/host/daemons.ts";
import { run } from "../../lib/host/exec.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { projectName, projectRoot, rigHome, StackFolder } from "../../lib/paths.ts";
import { deferVariable, type ResolvedStack, resolvedVariable } from "../../lib/stack/resolved.ts";
import { stopStandIns } from "../../lib/stack/stand-ins.ts";
import { takeStartFailure } from "../../lib/stack/start-failure.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { StackState } from "./backend.ts";
import { ConfigFile } from "./config-file.ts";
import { firstError, OperationError, readEvents } from "./events.ts";
import type { PulumiInstall } from "./install.ts";

/** Receives each line that Pulumi prints. */
type OnLine = (line: string) => void;

interface Operation {
  resolved?: ResolvedStack;
  signal?: AbortSignal;
  onLine?: OnLine;
}

interface Deployment {
  resources?: unknown[];
  pending_operations?: unknown[];
}

const linesKept = 20;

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
    home: string = rigHome(),
  ) {
    this.folder = StackFolder.of(name, home);
    this.state = new StackState(name, home);
    this.config = new ConfigFile(name, home);
    this.env = {
      ...pulumi.env,
      RIG_HOME: home,
      PULUMI_BACKEND_URL: pathToFileURL(home).href,
      PULUMI_STACK: name,
      PULUMI_OPTION_CONFIG_FILE: this.config.path,
    };
  }

  async create(): Promise<void> {
    if (this.state.exists()) return;
    await this.state.claim();
    // A killed `stack init` leaves a lock, and no stack for `pulumi cancel` to find.
    this.state.removeLocks();
    // `stack init` takes no --config-file, and would write its salt into the project's folder.
    await withScratch(async (project) => {
      const config = join(project, `Pulumi.${this.name}.yaml`);
      writePrivate(join(project, "Pulumi.yaml"), `name: ${projectName}\nruntime: nodejs\n`);
      if (existsSync(this.config.path)) copyFileSync(this.config.path, config);
      const options = { ...this.options({ PULUMI_OPTION_CONFIG_FILE: config }), cwd: project };
      const args = ["stack", "init", this.name, "--no-select", "--non-interactive"];
      await run(this.pulumi.cli, args, options);
      this.config.replace(readFileSync(config, "utf8"));
    });
  }

  async setSecret(key: string, value: string): Promise<void> {
    // On standard input, where no list of processes shows it.
    const options = { ...this.options(), input: value };
    await run(this.pulumi.cli, ["config", "set", "--secret", key, "--non-interactive"], options);
  }

  getSecret(key: string): Promise<string> {
    return this.quietly("config", "get", key);
  }

  async hasResources(): Promise<boolean> {
    return Boolean((await this.deployment()).resources?.length);
  }

  preview(resolved: ResolvedStack, signal: AbortSignal): Promise<EngineEvent[]> {
    return this.operate(["preview"], { resolved, signal, onLine: console.log });
  }

  /** It leaves the tests to the caller: see `StackFolder.testsDue`. */
  async up(resolved: ResolvedStack, signal: AbortSignal, onLine?: OnLine): Promise<EngineEvent[]> {
    await this.recover();
    await this.stopStrandedApiServers();
    // An update that drops the provider would not stop it.
    await stopStandIns(this.folder);
    takeStartFailure(this.folder);
    return this.operate(["up", "--yes", "--skip-preview"], { resolved, signal, onLine }).catch(
      (error: unknown) => {
        throw (!signal.aborted && takeStartFailure(this.folder)) || error;
      },
    );
  }

  /** Takes no signal: a destroy is short, and an interrupted one would leave processes. */
  async destroy(onLine?: OnLine): Promise<void> {
    await this.state.claim();
    const args = ["destroy", "--yes", "--skip-preview", "--refresh=false"];
    const [failure] = await Promise.all([
      this.recover()
        .then(() => this.operate(args, { onLine }))
        .then(
          () => undefined,
          (error: Error) => error,
        ),
      // Pulumi would stop them a few at a time, and start slowly on the cores that they keep busy.
      new Daemons(this.folder).stopAll(),
    ]);
    // A killed update may have started a daemon that is not in the state.
    await removeStackFolder(this.folder);
    if (failure && this.config.reachesOut()) throw failure;
    // All that the state may list is gone, so one that a full disk has spoilt is of no use.
    await this.emptyState().catch(() => this.state.remove());
  }

  private async emptyState(): Promise<void> {
    const { resources = [], pending_operations: pending = [] } = await this.deployment();
    if (resources.length + pending.length === 0) return;
    await this.quietly("stack", "rm", this.name, "--yes", "--force", "--preserve-config");
    await this.create();
  }

  /** Cleans up after an update that was killed, and refuses to go on beside one that is alive. */
  private async recover(): Promise<void> {
    await this.state.claim();
    if (!this.state.isLocked()) return;
    // A killed first update has started daemons, and saved no state that knows of them.
    if (!(await this.hasResources())) await removeStackFolder(this.folder);
    await this.quietly("cancel", this.name, "--yes");
  }

  private async deployment(): Promise<Deployment> {
    if (!this.state.exists()) return {};
    const exported = await this.quietly("stack", "export", `--stack=${this.name}`);
    return (JSON.parse(exported) as { deployment: Deployment }).deployment;
  }

  /** An API server whose etcd has died would keep the refresh waiting. A stopped one is noticed at once. */
  private async stopStrandedApiServers(): Promise<void> {
    const daemons = new Daemons(this.folder);
    for (const name of daemons.names().filter((each) => each.endsWith("-etcd")))
      if (!daemons.running(name)) await daemons.stop(name.replace(/etcd$/, "apiserver"));
  }

  private options(more = {}): { cwd: string; env: NodeJS.ProcessEnv; extendEnv: false } {
    // The user's own PULUMI_ variables are meant for their own stacks.
    const ambient = Object.entries(process.env).filter(([key]) => !key.startsWith("PULUMI_"));
    const env = {
      ...Object.fromEntries(ambient),
      ...this.env,
      ...more,
      [deferVariable]: "true",
      // No plugin may use the user's own clusters.
      KUBECONFIG: "/dev/null",
      // For --event-log.
      PULUMI_DEBUG_COMMANDS: "true",
      // Saving the state after every step is most of an update's time. The stack's folder records
      // each process and container anyway, though not what is made in a cluster of the user's.
      PULUMI_SKIP_CHECKPOINTS: `${!this.config.reachesOut()}`,
    };
    return { cwd: projectRoot, env, extendEnv: false };
  }

  private quietly(...args: string[]): Promise<string> {
    return run(this.pulumi.cli, [...args, "--non-interactive"], this.options());
  }

  private async operate(
    args: string[],
    { resolved, signal, onLine }: Operation,
  ): Promise<EngineEvent[]> {
    signal?.throwIfAborted();
    return withScratch(async (scratch) => {
      const [eventLog, resolvedFile] = [join(scratch, "events.json"), join(scratch, "stack.json")];
      if (resolved) writePrivate(resolvedFile, JSON.stringify(resolved));
      const flags = [
        "--non-interactive",
        "--suppress-progress",
        "--parallel=32",
        `--event-log=${eventLog}`,
      ];
      const pulumi = execa(this.pulumi.cli, [...args, ...flags], {
        ...this.options(resolved && { [resolvedVariable]: resolvedFile }),
        stdin: "ignore",
        all: true,
        buffer: false,
        // In its own process group, so that Ctrl-C reaches it only once. A second SIGINT leaves orphans.
        detached: true,
        cancelSignal: signal,
        killSignal: "SIGINT",
        forceKillAfterDelay: 90_000,
        reject: false,
      });
      let last: string[] = [];
      for await (const line of pulumi.iterable({ from: "all" })) {
        onLine?.(line);
        last = [...last.slice(1 - linesKept), line];
      }
      const { failed } = await pulumi;
      signal?.throwIfAborted();
      const events = readEvents(eventLog);
      if (!failed) return events;
      throw (
        firstError(events) ?? new OperationError(`pulumi ${args[0]} failed:\n${last.join("\n")}`)
      );
    });
  }
}
