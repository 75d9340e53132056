import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { RigError } from "../../lib/errors.ts";
import { StackFolder } from "../../lib/paths.ts";
import { externalProvider, type Settings } from "../../lib/settings/index.ts";
import { resolveSlots, type Slots } from "../../lib/slots/index.ts";
import type { ProviderSlot } from "../../lib/slots/provider.ts";
import { cloneStack, type Snapshot, takeSnapshot } from "../../lib/stack/clone.ts";
import { readDescription, type StackDescription } from "../../lib/stack/description.ts";
import { readSlots, runsAScript, type ResolvedStack } from "../../lib/stack/resolved.ts";

/** The engine's way to make stacks. `home` is the RIG_HOME that holds the stack. */
export interface StackFactory {
  create(name: string, home: string, stack: ResolvedStack, signal: AbortSignal): Promise<void>;
  destroy(name: string, home: string): Promise<void>;
}

/** Below a stack's logs: those of its worker and control stacks. */
export const workerLogs = "workers";

/** Whether a worker can stand in for this stack. The user's own cluster or process has no copy. */
export function canBeCopied({ isExistingCluster, settings }: StackDescription): boolean {
  return !isExistingCluster && settings.provider !== externalProvider;
}

/**
 * The further stacks of one test run: workers that share the specs, and those of the control and
 * of `--against`. They live inside the main stack's folder, so destroying that removes them too.
 */
export class Workers {
  private readonly folder: StackFolder;
  private readonly started: string[] = [];
  private resolvedAgain?: Promise<Slots>;
  private snapshot?: Snapshot;

  constructor(
    private readonly main: StackDescription,
    readonly factory: StackFactory,
  ) {
    this.folder = new StackFolder(main.folder);
  }

  /** Notes the main stack as it is now, with no test on it, for workers to start from. */
  async takeSnapshot(): Promise<void> {
    // A script runs from where it is, and may change during the run.
    if (!runsAScript(this.folder)) this.snapshot ??= await takeSnapshot(this.main);
  }

  /** Whether `startWorker` clones the snapshot, which is far less work than an update. */
  get canClone(): boolean {
    return Boolean(this.snapshot);
  }

  /** A copy of the main stack, with the very programs that it runs. */
  async startWorker(signal: AbortSignal): Promise<StackDescription> {
    if (!this.snapshot) return this.startFresh(signal);
    const folder = StackFolder.of(this.nextName("worker"), this.folder.workers);
    return cloneStack(this.snapshot, folder, signal);
  }

  /** Made from the main stack's settings, as the control is, so it lacks any edit by hand. */
  async startFresh(signal: AbortSignal): Promise<StackDescription> {
    const { settings, subject } = this.main;
    const slots = readSlots(this.folder) ?? (await (this.resolvedAgain ??= resolveSlots(settings)));
    if (subject && slots.provider.subject.sha256 !== subject.sha256)
      throw new RigError("The provider was rebuilt since the stack's last update. Run `rig up`.");
    return this.start("worker", { settings, slots }, signal);
  }

  /** The main stack with another provider in its slot. */
  async startWith(
    role: "control" | "against",
    settings: Settings,
    provider: ProviderSlot,
    signal: AbortSignal,
  ): Promise<StackDescription> {
    const slots = readSlots(this.folder) ?? (await resolveSlots(settings));
    const providerEnv = role === "control" ? {} : slots.providerEnv;
    return this.start(role, { settings, slots: { ...slots, provider, providerEnv } }, signal);
  }

  /** Removes a stack, and keeps its logs with the main stack's. */
  async stop(folder: StackFolder): Promise<void> {
    try {
      const kept = join(this.folder.logs, workerLogs, folder.name);
      if (existsSync(folder.logs)) cpSync(folder.logs, kept, { recursive: true });
    } finally {
      await this.factory.destroy(folder.name, dirname(dirname(folder.path)));
    }
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.folder.workerStacks().map((folder) => this.stop(folder)));
    rmSync(this.folder.workers, { recursive: true, force: true });
  }

  private nextName(role: string): string {
    this.started.push(role);
    return `${role}-${this.started.filter((each) => each === role).length}`;
  }

  private async start(
    role: string,
    { settings, slots }: ResolvedStack,
    signal: AbortSignal,
  ): Promise<StackDescription> {
    const name = this.nextName(role);
    const until = this.main.subject ? "karpenter" : "platform";
    const { workers: home } = this.folder;
    await this.factory.create(name, home, { settings: { ...settings, until }, slots }, signal);
    return readDescription(StackFolder.of(name, home));
  }
}
