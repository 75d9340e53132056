import { type Command, Daemons } from "../../lib/host/daemons.ts";
import { StackFolder } from "../../lib/paths.ts";
import { providerComponent, type StackDescription } from "../../lib/stack/description.ts";
import { stopSecondReplica } from "../../lib/stack/second-replica.ts";
import { startAsDeclared, startDaemon } from "../../lib/stack/start-daemon.ts";

export { firstLeader } from "../../lib/stack/second-replica.ts";

/** Stops and starts the provider's daemon around Pulumi. */
export class ProviderProcess {
  private readonly folder: StackFolder;
  private readonly daemons: Daemons;

  constructor(private readonly stack: StackDescription) {
    this.folder = new StackFolder(stack.folder);
    this.daemons = new Daemons(this.folder);
  }

  whyOutOfReach(): string | undefined {
    const { components, settings } = this.stack;
    if (!components.includes(providerComponent)) return "It needs a provider that the rig starts.";
    if (settings.runtime !== "process")
      return "It restarts the provider or stands in its way, which needs --runtime process.";
    return undefined;
  }

  /** Returns the stack's own command, and notes that the provider may now run otherwise. */
  displace(): Command {
    return this.daemons.displace(providerComponent);
  }

  /** Starts the stack's own provider afresh, if a test has displaced it. That test may have been killed. */
  async restore(): Promise<void> {
    if (!this.daemons.declared(providerComponent)?.isDisplaced) return;
    await stopSecondReplica(this.folder);
    await this.kill();
    await startAsDeclared(this.folder, providerComponent);
  }

  /** Makes it forget all that it holds in memory, where the rig can restart it. */
  async restartIfInReach(): Promise<void> {
    if (this.whyOutOfReach()) return;
    this.displace();
    await this.restore();
  }

  kill(): Promise<void> {
    return this.daemons.kill(providerComponent);
  }

  stop(name: string): Promise<void> {
    return this.daemons.stop(name);
  }

  async start(name: string, command: Command, signal?: AbortSignal): Promise<void> {
    const port = command.args.findLast((arg) => arg.startsWith("--health-probe-port="));
    const ready = { url: `http://127.0.0.1:${port?.split("=")[1]}/readyz`, mayLackCheck: true };
    await startDaemon(this.folder, name, { command, ready, failWhenForbidden: false }, signal);
  }
}
