import { Daemons } from "../../lib/host/daemons.ts";
import { StackFolder } from "../../lib/paths.ts";
import {
  providerComponent,
  runsProvider,
  type StackDescription,
} from "../../lib/stack/description.ts";
import { stopStandIns } from "../../lib/stack/stand-ins.ts";
import { ProviderManifests } from "./provider-manifests.ts";
import { ProviderAsPod } from "./runtimes/kind.ts";
import { ProviderAsProcess } from "./runtimes/process.ts";
import type { ProviderRuntime } from "./runtimes/provider-runtime.ts";

/** Takes the provider over from Pulumi, and gives it back. */
export class ProviderControl {
  readonly runtime: ProviderRuntime;
  readonly manifests: ProviderManifests;
  private readonly folder: StackFolder;
  private readonly daemons: Daemons;

  constructor(private readonly stack: StackDescription) {
    this.folder = new StackFolder(stack.folder);
    this.daemons = new Daemons(this.folder);
    this.manifests = new ProviderManifests(stack);
    this.runtime =
      stack.settings.runtime === "kind"
        ? new ProviderAsPod(stack)
        : new ProviderAsProcess(this.folder, stack.settings);
  }

  /** Notes that the provider may now run otherwise than the stack declares. */
  displace(): void {
    this.daemons.displace(providerComponent);
  }

  /** Starts the stack's own provider afresh, if a test has displaced it. That test may have been killed. */
  async restore(signal?: AbortSignal): Promise<void> {
    const isDisplaced = this.daemons.declared(providerComponent)?.isDisplaced;
    if (isDisplaced) {
      await this.runtime.kill(providerComponent);
      await stopStandIns(this.folder);
    }
    await this.manifests.restore();
    if (isDisplaced) await this.runtime.startOwn(signal);
  }

  /** Makes it forget all that it holds in memory, where the rig runs it. */
  async restart(): Promise<void> {
    if (!runsProvider(this.stack)) return;
    this.displace();
    await this.restore();
  }
}
