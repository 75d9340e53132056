import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { Daemons } from "../../../lib/host/daemons.ts";
import { writePrivate } from "../../../lib/host/files.ts";
import { loadKubeconfig } from "../../../lib/kubernetes/kubeconfig.ts";
import type { StackFolder } from "../../../lib/paths.ts";
import type { Settings } from "../../../lib/settings/index.ts";
import type { Binary } from "../../../lib/slots/executable.ts";
import { providerComponent } from "../../../lib/stack/description.ts";
import { startAsDeclared, startDaemon } from "../../../lib/stack/start-daemon.ts";
import {
  argsFor,
  type ClusterName,
  type Detour,
  type ProviderRuntime,
  rerouted,
  type Variation,
  withValuesRerouted,
} from "./provider-runtime.ts";
import { unchangedPathOf } from "./replacement.ts";

const kubeconfigNames = {
  workload: providerComponent,
  management: `${providerComponent}-management`,
};

/** The provider as a process of this machine. */
export class ProviderAsProcess implements ProviderRuntime {
  private readonly daemons: Daemons;

  constructor(
    private readonly folder: StackFolder,
    private readonly settings: Settings,
  ) {
    this.daemons = new Daemons(folder);
  }

  async start(name: string, variation: Variation, signal?: AbortSignal): Promise<void> {
    const { replacement, detours = [] } = variation;
    const own = this.daemons.declarationOf(providerComponent).command;
    const ports: string[] = [];
    for (const flag of name === providerComponent ? [] : ["health-probe-port", "metrics-port"])
      ports.push(`--${flag}=${await getPort({ host: "127.0.0.1" })}`);
    const routes = [...detours, ...detours.flatMap((detour) => this.copyKubeconfig(detour))];
    const command = {
      ...own,
      ...(replacement && { file: await unchangedPathOf(replacement.executable as Binary) }),
      args: [...argsFor({ ...variation, detours: routes }, own.args, this.settings), ...ports],
      env: withValuesRerouted(own.env, routes),
    };
    const port = command.args.findLast((arg) => arg.startsWith("--health-probe-port="));
    const ready = { url: `http://127.0.0.1:${port?.split("=")[1]}/readyz`, mayLackCheck: true };
    await startDaemon(this.folder, name, { command, ready, failWhenForbidden: false }, signal);
  }

  kill(name: string): Promise<void> {
    return this.daemons.kill(name);
  }

  stop(name: string): Promise<void> {
    return this.daemons.stop(name);
  }

  startOwn(signal?: AbortSignal): Promise<void> {
    return startAsDeclared(this.folder, providerComponent, signal);
  }

  namespace(): string {
    return this.daemons.declarationOf(providerComponent).command.env.SYSTEM_NAMESPACE ?? "";
  }

  async apiServer(cluster: ClusterName): ReturnType<ProviderRuntime["apiServer"]> {
    const pairOf = (name: string): Record<"cert" | "key", Buffer> => ({
      cert: readFileSync(join(this.folder.keyPair(name), "tls.crt")),
      key: readFileSync(join(this.folder.keyPair(name), "tls.key")),
    });
    const name = kubeconfigNames[cluster];
    const { cert: ca } = pairOf(`${cluster}-ca`);
    return {
      server: new URL(await this.addressOf(cluster)),
      serving: { ca, ...pairOf(`${cluster}-serving`) },
      // A provider with no kubeconfig for it sends a token.
      client: { ca, ...(existsSync(this.folder.kubeconfig(name)) && pairOf(name)) },
    };
  }

  async detourTo(proxy: URL, cluster: ClusterName): Promise<Detour> {
    return { cluster, direct: await this.addressOf(cluster), proxied: proxy.origin };
  }

  private async addressOf(cluster: ClusterName): Promise<string> {
    const config = await loadKubeconfig(cluster, this.folder.kubeconfig(cluster));
    return config.getCurrentCluster()?.server ?? "";
  }

  /** Writes the provider's kubeconfig anew with the proxy's address, and returns the way to that file. */
  private copyKubeconfig(detour: Detour): Detour[] {
    const name = kubeconfigNames[detour.cluster];
    const [direct, proxied] = [
      this.folder.kubeconfig(name),
      this.folder.kubeconfig(`${name}-proxied`),
    ];
    if (!existsSync(direct)) return [];
    writePrivate(proxied, rerouted(readFileSync(direct, "utf8"), [detour]));
    return [{ ...detour, direct, proxied }];
  }
}
