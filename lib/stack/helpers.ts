import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { RigError } from "../errors.ts";
import { writePrivate } from "../host/files.ts";
import { configPath, rigScript, StackFolder } from "../paths.ts";
import {
  configPrefix,
  externalProvider,
  type RawSettings,
  withoutSettingVariables,
} from "../settings/index.ts";
import { readDescription, type StackDescription } from "./description.ts";
import { removeStackFolder } from "./teardown.ts";

/** Whether a helper can stand in for this stack. The user's own cluster or process has no copy. */
export function canBeCopied({ isBorrowed, settings }: StackDescription): boolean {
  return !isBorrowed && settings.provider !== externalProvider;
}

/**
 * More stacks for one run of the tests: workers that share the specs, and the control that assigns
 * blame. All that they keep is inside the main stack's folder, so destroying that removes them too.
 */
export class Helpers {
  private readonly main: StackFolder;

  constructor(description: Pick<StackDescription, "folder">) {
    this.main = new StackFolder(description.folder);
  }

  async start(name: string, settings: RawSettings, signal: AbortSignal): Promise<StackDescription> {
    const config = Object.entries<unknown>({ ...settings, until: "karpenter" })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [
        configPrefix + key,
        typeof value === "string" ? value : JSON.stringify(value),
      ]);
    const content = stringify({ config: Object.fromEntries(config) as unknown });
    writePrivate(configPath(name, this.main.helpers), content);
    await this.rig("up", name, signal);
    return readDescription(StackFolder.of(name, this.main.helpers));
  }

  /** Removes a helper, and keeps its logs with the main stack's. */
  async stop(folder: StackFolder): Promise<void> {
    if (existsSync(folder.logs)) {
      cpSync(folder.logs, join(this.main.logs, "helpers", folder.name), { recursive: true });
    }
    // Only Pulumi knows what the stack made in a cluster of the user's.
    const reachesOut =
      existsSync(folder.description) && readDescription(folder).settings.hollowCluster;
    await (reachesOut ? this.rig("destroy", folder.name) : removeStackFolder(folder));
  }

  async stopAll(): Promise<void> {
    await Promise.all(StackFolder.allIn(this.main.helpers).map((folder) => this.stop(folder)));
    rmSync(this.main.helpers, { recursive: true, force: true });
  }

  private async rig(command: string, stack: string, signal?: AbortSignal): Promise<void> {
    const out = command === "up" ? ["--out", join(this.main.helpers, "out")] : [];
    const { failed, stderr } = await execa(
      process.execPath,
      [rigScript, command, "--stack", stack, ...out],
      {
        env: { ...withoutSettingVariables, RIG_HOME: this.main.helpers },
        stdin: "ignore",
        cancelSignal: signal,
        forceKillAfterDelay: false,
        reject: false,
      },
    );
    signal?.throwIfAborted();
    if (failed) throw new RigError(`\`rig ${command}\` failed for the stack ${stack}:\n${stderr}`);
  }
}
