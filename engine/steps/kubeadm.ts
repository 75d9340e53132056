import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { run } from "../../lib/host/exec.ts";
import { mirrored } from "../../lib/host/images.ts";
import { kindClusterName, nodeContainer, removeKindCluster } from "../../lib/host/kind-clusters.ts";
import { nodeImageOf } from "../../lib/slots/runtime.ts";
import { programPath } from "../../lib/toolchain/programs.ts";
import { waitFor } from "../../lib/wait.ts";
import type { TestContext } from "./context.ts";

const commandMinutes = 10;

const unmetInContainers = [
  // The node runs on the host's kernel.
  "SystemVerification",
  // The image of node-image/build.sh has no CoreDNS, and its pause cannot print a version.
  "CoreDNSUnsupportedPlugins",
  "CoreDNSMigration",
  "CreateJob",
];

/** A disposable cluster of two real nodes: one made by `kubeadm init`, and one by `kubeadm join`. */
export class KubeadmCluster {
  readonly nodes: [controlPlane: string, worker: string];

  private constructor(
    private readonly context: TestContext,
    name: string,
  ) {
    this.nodes = [nodeContainer(name), `${name}-worker`];
  }

  /** The release of kubeadm in the stack's node image. */
  static versionFor({ folder }: TestContext): Promise<string> {
    const node = nodeContainer(kindClusterName(folder, "workload"));
    return run("docker", ["exec", node, "kubeadm", "version", "--output=short"]);
  }

  /** Lends a cluster with these kubeadm feature gates, and removes it whatever happens. */
  static async with(
    context: TestContext,
    featureGates: Record<string, boolean>,
    use: (cluster: KubeadmCluster) => Promise<void>,
  ): Promise<void> {
    const { folder, stack } = context;
    const { programs, registryMirror } = stack.settings;
    const name = kindClusterName(folder, "kubeadm");
    const dir = folder.kindCluster(name);
    const image = mirrored(nodeImageOf(stack.settings), registryMirror);
    const patches = [
      { kind: "ClusterConfiguration", featureGates },
      { kind: "KubeletConfiguration", failCgroupV1: false },
    ];
    const config = {
      apiVersion: "kind.x-k8s.io/v1alpha4",
      kind: "Cluster",
      nodes: ["control-plane", "worker"].map((role) => ({ role, image })),
      kubeadmConfigPatches: patches.map((patch) => stringify(patch)),
    };
    // A run that was killed may have left one.
    await removeKindCluster(folder, name);
    // The folder is the record by which `destroy` finds the cluster.
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    writeFileSync(join(dir, "kind.yaml"), stringify(config));
    const cluster = new KubeadmCluster(context, name);
    try {
      const args = ["create", "cluster", `--name=${name}`, "--config=kind.yaml"];
      await run(programs.kind ?? programPath("kind"), args, {
        cwd: dir,
        env: { KUBECONFIG: join(dir, "kubeconfig"), KIND_EXPERIMENTAL_PROVIDER: "docker" },
        cancelSignal: cluster.deadline(),
      });
      await cluster.untilReady();
      await use(cluster);
    } finally {
      await removeKindCluster(folder, name);
    }
  }

  /** Runs a command on a node, with no shell. Any status but 0 throws. */
  on(node: string, ...command: string[]): Promise<string> {
    return run("docker", ["exec", node, ...command], { cancelSignal: this.deadline() });
  }

  kubectl(...args: string[]): Promise<string> {
    return this.on(this.nodes[0], "kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", ...args);
  }

  /** Upgrades both nodes to the release that they have, which takes every step of a real upgrade. */
  async upgrade(): Promise<void> {
    const [controlPlane, worker] = this.nodes;
    const inContainer = `--ignore-preflight-errors=${unmetInContainers.join(",")}`;
    const version = await KubeadmCluster.versionFor(this.context);
    const apply = [
      "apply",
      version,
      "--yes",
      "--certificate-renewal=false",
      "--skip-phases=addon/coredns",
    ];
    await this.on(controlPlane, "kubeadm", "upgrade", ...apply, inContainer);
    await this.on(worker, "kubeadm", "upgrade", "node", inContainer);
    for (const node of this.nodes) await this.restartKubelet(node);
    await this.untilReady();
  }

  async restartKubelet(node: string): Promise<void> {
    await this.on(node, "systemctl", "restart", "kubelet");
    // The Node would stay Ready for a while, even if the kubelet never came back.
    const lease = ["lease", node, "--namespace=kube-node-lease", "-o=jsonpath={.spec.renewTime}"];
    const before = await this.kubectl("get", ...lease);
    const isRenewed = async (): Promise<true | string> =>
      (await this.kubectl("get", ...lease)) !== before || `it was last renewed at ${before}`;
    const options = { seconds: 120, everyMs: 1000, signal: this.context.signal };
    await waitFor(`the kubelet of ${node} to renew its lease`, isRenewed, options);
  }

  private async untilReady(): Promise<void> {
    // `kubeadm join` may end before its Node exists.
    for (const goal of ["create", "condition=Ready"]) {
      for (const node of this.nodes)
        await this.kubectl("wait", "node", node, `--for=${goal}`, "--timeout=180s");
    }
  }

  private deadline(): AbortSignal {
    return AbortSignal.any([this.context.signal, AbortSignal.timeout(commandMinutes * 60_000)]);
  }
}
