import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RigError } from "../../../lib/errors.ts";
import { Daemons } from "../../../lib/host/daemons.ts";
import { run } from "../../../lib/host/exec.ts";
import { inNode, kindClusterName, nodeContainer } from "../../../lib/host/kind-clusters.ts";
import {
  componentLabel,
  containerName,
  overridesAnnotation,
} from "../../../lib/kubernetes/blueprint.ts";
import type { Followed } from "../../../lib/kubernetes/followed.ts";
import { loadKubeconfig } from "../../../lib/kubernetes/kubeconfig.ts";
import { StackFolder } from "../../../lib/paths.ts";
import { providerComponent, type StackDescription } from "../../../lib/stack/description.ts";
import { standInLabel } from "../../../lib/stack/stand-ins.ts";
import { startAsDeclared, startDaemon } from "../../../lib/stack/start-daemon.ts";
import { ensureProgram } from "../../../lib/toolchain/programs.ts";
import { allow, waitFor } from "../../../lib/wait.ts";
import { Client } from "../../cluster/client.ts";
import { kinds, labelOf, type Resource } from "../../cluster/objects.ts";
import type { ClusterName, Detour, ProviderRuntime, Variation } from "./provider-runtime.ts";
import { startRelay } from "./relay.ts";
import { createStandIn, type Deployment } from "./stand-in-pod.ts";

interface Pod extends Resource {
  status?: {
    containerStatuses?: { name: string; containerID?: string; state?: { running?: object } }[];
  };
}

const graceSeconds = 5;

/**
 * The provider as a pod. A kubelet would restart the Deployment's own at once, so a test scales that
 * to zero, and runs stand-ins: bare pods like it, which stay dead.
 */
export class ProviderAsPod implements ProviderRuntime {
  private readonly folder: StackFolder;
  private readonly daemons: Daemons;
  private readonly workload: Client;
  private readonly cluster: string;

  constructor(private readonly stack: StackDescription) {
    this.folder = new StackFolder(stack.folder);
    this.daemons = new Daemons(this.folder);
    this.workload = new Client(stack.kubeconfigs.workload);
    this.cluster = kindClusterName(this.folder, "workload");
  }

  async start(name: string, variation: Variation, signal?: AbortSignal): Promise<void> {
    const selector = await createStandIn(name, variation, await this.deployment(), this.stack);
    const own = this.daemons.declarationOf(providerComponent);
    const followed = JSON.stringify({ ...this.followed(), selector });
    const command = { ...own.command, args: own.command.args.with(-1, followed) };
    await startDaemon(this.folder, name, { ...own, command, failWhenForbidden: false }, signal);
  }

  async kill(name: string): Promise<void> {
    await this.daemons.kill(name);
    // Frozen, so that it cannot act on the SIGTERM that scaling down sends.
    const own = (await this.podsOf(name)).filter((pod) => labelOf(pod, standInLabel) === undefined);
    await this.send("SIGSTOP", own);
    if (name === providerComponent) await this.scaleToZero();
    const pods = await this.podsOf(name);
    await this.send("SIGKILL", pods);
    for (const pod of pods) await this.workload.delete(kinds.pod, pod);
  }

  async stop(name: string): Promise<void> {
    await this.send("SIGTERM", await this.podsOf(name));
    // Its daemon ends with its container.
    await allow(() => !this.daemons.running(name), { seconds: graceSeconds });
    await this.kill(name);
  }

  async startOwn(signal?: AbortSignal): Promise<void> {
    await this.workload.patch(kinds.deployment, await this.deployment(), { spec: { replicas: 1 } });
    await startAsDeclared(this.folder, providerComponent, signal);
  }

  namespace(): string {
    return this.followed().namespace;
  }

  /** The proxy has the API server's own certificate, and passes the provider's token on. */
  async apiServer(cluster: ClusterName): ReturnType<ProviderRuntime["apiServer"]> {
    const name = kindClusterName(this.folder, cluster);
    const [cert, key] = await Promise.all(
      ["crt", "key"].map((kind) => inNode(name, "cat", `/etc/kubernetes/pki/apiserver.${kind}`)),
    );
    const config = await loadKubeconfig(cluster, this.folder.kubeconfig(cluster));
    const ca = readFileSync(join(this.folder.kindCluster(name), "tls.crt"));
    return {
      server: new URL(config.getCurrentCluster()?.server ?? ""),
      serving: { cert, key },
      client: { ca },
    };
  }

  /** Through a relay in that cluster's node, for whose address the certificate is valid. */
  async detourTo(proxy: URL, cluster: ClusterName, until: AbortSignal): Promise<Detour> {
    const name = kindClusterName(this.folder, cluster);
    const [node, path] = [nodeContainer(name), "/usr/local/bin/rig-relay"];
    const relay =
      this.stack.settings.programs.relay ?? (await ensureProgram({ build: "relay", os: "linux" }));
    await run("docker", ["cp", "--follow-link", relay, `${node}:${path}`]);
    const address = readFileSync(join(this.folder.kindCluster(name), "address"), "utf8").trim();
    const port = await startRelay(
      ["docker", "exec", "--interactive", node, path, address],
      Number(proxy.port),
      until,
    );
    return { cluster, direct: `https://${address}:6443`, proxied: `https://${address}:${port}` };
  }

  private followed(): Followed {
    const { args } = this.daemons.declarationOf(providerComponent).command;
    return JSON.parse(args.at(-1) ?? "") as Followed;
  }

  private async deployment(): Promise<Deployment> {
    const all = await this.workload.list<Deployment>(kinds.deployment);
    const found = all.find(
      ({ metadata, spec }) =>
        metadata.annotations?.[overridesAnnotation] &&
        spec.template.metadata.labels[componentLabel] === providerComponent,
    );
    if (found) return found;
    throw new RigError(
      "The provider's Deployment is gone, or is an earlier release's. Run `rig up`.",
    );
  }

  private podsOf(name: string): Promise<Pod[]> {
    return this.workload.list<Pod>(kinds.pod, `${componentLabel}=${name}`);
  }

  private async scaleToZero(): Promise<void> {
    const deployment = await this.deployment();
    if (deployment.spec.replicas > 0)
      await this.workload.patch(kinds.deployment, deployment, { spec: { replicas: 0 } });
    // Until then, its ReplicaSet would replace a pod that went.
    const isScaled = async (): Promise<true | string> => {
      const pod = (await this.podsOf(providerComponent)).find(
        ({ metadata }) => metadata.ownerReferences && !metadata.deletionTimestamp,
      );
      return !pod || `pod ${pod.metadata.name} stays`;
    };
    await waitFor("the provider's Deployment to scale to zero", isScaled, { seconds: 60 }).catch(
      (error: unknown) => {
        throw new RigError(messageOf(error));
      },
    );
  }

  /** Through containerd, as a kubelet gives any container time to shut down. */
  private async send(signal: NodeJS.Signals, pods: Pod[]): Promise<void> {
    for (const { status } of pods) {
      const container = status?.containerStatuses?.find(({ name }) => name === containerName);
      const id = container?.state?.running && container.containerID?.replace(/.*\//, "");
      if (!id) continue;
      await inNode(
        this.cluster,
        "ctr",
        "--namespace=k8s.io",
        "tasks",
        "kill",
        `--signal=${signal}`,
        id,
      ).catch((error: unknown) => {
        // It has ended since its pod's status was written.
        if (!/not found|already finished/.test(messageOf(error))) throw error;
      });
    }
  }
}
