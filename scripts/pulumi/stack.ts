import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { execa } from "execa";
import { RigError } from "../../lib/errors.ts";
import { run } from "../../lib/exec.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { removeStackFolder } from "../../lib/teardown.ts";
import { StackState } from "./backend.ts";
import { ConfigFile } from "./config-file.ts";
import type { PulumiInstall } from "./install.ts";

/** A Pulumi operation that failed, with the first resource that did, if one did. */
export class OperationError extends RigError {
  constructor(
    message: string,
    readonly urn = "",
  ) {
    super(message);
  }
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
    if (!this.state.exists()) await this.quietly("stack", "init", this.name, "--no-select");
  }

  async preview(signal: AbortSignal): Promise<void> {
    await this.operate(["preview"], signal);
  }

  async up(signal: AbortSignal): Promise<void> {
    await this.state.recover();
    await this.operate(["up", "--yes", "--skip-preview"], signal);
  }

  /** Takes no signal: a destroy is short, and stopping half-way helps nobody. */
  async destroy(): Promise<void> {
    await this.state.recover();
    try {
      if (this.state.hasResources())
        await this.operate(["destroy", "--yes", "--skip-preview", "--refresh=false"]);
    } finally {
      // A killed update may have started a daemon that the state never heard of.
      await removeStackFolder(this.folder);
    }
  }

  /** Forgets a destroyed stack and its configuration. */
  async remove(): Promise<void> {
    if (this.state.exists())
      await this.quietly("stack", "rm", this.name, "--yes", "--preserve-config");
    this.state.removeRemains();
    rmSync(this.config.path, { force: true });
  }

  private options(): { cwd: string; env: NodeJS.ProcessEnv; extendEnv: false } {
    // The user's own PULUMI_ variables are meant for their own stacks.
    const ambient = Object.entries(process.env).filter(([key]) => !key.startsWith("PULUMI_"));
    const env = {
      ...Object.fromEntries(ambient),
      ...this.env,
      // For --event-log.
      PULUMI_DEBUG_COMMANDS: "true",
      // Saving the state after every step is most of an update's time. The stack's folder records
      // each process and container anyway, though not what is made in a cluster of the user's.
      PULUMI_SKIP_CHECKPOINTS: `${!this.config.read().hollowCluster}`,
    };
    return { cwd: projectRoot, env, extendEnv: false };
  }

  private async quietly(...args: string[]): Promise<void> {
    await run(this.pulumi.cli, [...args, "--non-interactive"], this.options());
  }

  private async operate(args: string[], signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const scratch = mkdtempSync(join(tmpdir(), "rig-"));
    const events = join(scratch, "events.json");
    try {
      const flags = [
        "--non-interactive",
        "--suppress-progress",
        "--parallel=32",
        `--event-log=${events}`,
      ];
      const { failed } = await execa(this.pulumi.cli, [...args, ...flags], {
        ...this.options(),
        stdio: ["ignore", "inherit", "inherit"],
        // Out of the terminal's reach, so it gets exactly one SIGINT. A second would leave orphans.
        detached: true,
        cancelSignal: signal,
        killSignal: "SIGINT",
        forceKillAfterDelay: 90_000,
        reject: false,
      });
      signal?.throwIfAborted();
      if (failed)
        throw firstError(events) ?? new OperationError(`pulumi ${args[0]} failed; see above.`);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}

function firstError(eventLog: string): OperationError | undefined {
  if (!existsSync(eventLog)) return undefined;
  const error = readFileSync(eventLog, "utf8")
    .split("\n")
    .filter((line) => line.endsWith("}"))
    .map((line) => (JSON.parse(line) as EngineEvent).diagnosticEvent)
    .find((event) => event?.severity === "error");
  return (
    error &&
    new OperationError(
      stripVTControlCharacters(error.message)
        .replace(/<\{%.*?%\}>/g, "")
        .trim(),
      error.urn,
    )
  );
}
