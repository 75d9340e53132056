import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { kindClusterName, nodeContainer } from "../../../lib/host/kind-clusters.ts";
import { auditPolicy } from "../../../lib/kubernetes/audit.ts";
import { rigResource } from "../../plugin/resource.ts";
import { loopback } from "../host.ts";
import { type Cluster, type ClusterRole, disposable } from "../runtime.ts";
import { auditPolicyFile, kindConfig, podNetwork } from "./config.ts";
import type { Tools } from "./tools.ts";

export interface KindClusterArgs {
  tools: Tools;
  nodeImage: string;
  /** An address of this machine at which to publish the API server, for pods on other machines. */
  publicAddress?: string;
}

/** A kind cluster of one node. */
export class KindCluster extends pulumi.ComponentResource implements Cluster {
  readonly provider: k8s.Provider;
  readonly storage: pulumi.Resource;
  readonly kubeconfigPath: pulumi.Output<string>;
  readonly controllerKubeconfig: pulumi.Output<string>;
  readonly authority: Cluster["authority"];
  readonly kindName: string;
  /** An ID that resolves once the cluster exists, and changes whenever it is recreated. */
  readonly instance: pulumi.Output<string>;
  /** The API server's URL for pods of another cluster. */
  readonly server: pulumi.Output<string>;

  constructor(role: ClusterRole, { tools, nodeImage, publicAddress }: KindClusterArgs) {
    super("rig:runtime:KindCluster", role);
    const { host } = tools;
    const name = (this.kindName = kindClusterName(host.folder, role));
    const [dir, kubeconfigPath] = [host.folder.kindCluster(name), host.folder.kubeconfig(role)];
    const auditLog = host.folder.auditLog(role);
    const config = kindConfig(role, nodeImage, publicAddress ?? loopback, auditLog);
    const policy = host.file(
      `${role}-audit-policy`,
      { path: join(dirname(auditLog), auditPolicyFile), content: JSON.stringify(auditPolicy) },
      this,
    );
    const claim = rigResource(
      "KindClaim",
      role,
      { folder: host.root.path, name, config },
      { parent: this },
    );
    const created = tools.shell(
      role,
      {
        create: readFileSync(join(import.meta.dirname, "create-cluster.sh"), "utf8"),
        // If the kind binary is no longer cached, deleting the KindClaim removes the node.
        delete: '[ ! -x "$KIND" ] || "$KIND" delete cluster --name "$NAME"',
        environment: {
          NAME: name,
          ROLE: role,
          DIR: dir,
          KUBECONFIG: kubeconfigPath,
          POD_NETWORK: podNetwork,
          AUDIT_LOG: policy.apply(() => auditLog),
        },
        triggers: [claim.instance],
      },
      this,
    );
    this.storage = created;
    this.instance = pulumi.all([claim.instance, created.id]).apply(([instance]) => instance);
    const read = (path: string): pulumi.Output<string> =>
      this.instance.apply(() => readFileSync(path, "utf8"));

    this.kubeconfigPath = this.instance.apply(() => kubeconfigPath);
    this.authority = {
      certificate: read(join(dir, "tls.crt")),
      key: pulumi.secret(read(join(dir, "tls.key"))),
    };
    const serverLine = /(?<=^\s*server: ).*/m;
    // Use the node's IP address, which needs no DNS and is in the serving certificate.
    this.server = publicAddress
      ? read(kubeconfigPath).apply((text) => serverLine.exec(text)?.[0] ?? "")
      : read(join(dir, "address")).apply((address) => `https://${address.trim()}:6443`);
    const kubeconfig = pulumi.secret(read(kubeconfigPath));
    this.controllerKubeconfig = pulumi
      .all([kubeconfig, this.server])
      .apply(([text, server]) => text.replace(serverLine, server));
    this.provider = new k8s.Provider(
      role,
      {
        kubeconfig,
        clusterIdentifier: this.instance,
        ...disposable,
      },
      { parent: this },
    );

    // This process exits with the node's container, so tests and `rig status` see the node stop.
    host.daemon(
      `${role}-node`,
      {
        executable: { path: "docker", sha256: this.instance },
        args: ["logs", "--follow", nodeContainer(name)],
        env: dockerEnv(),
        ready: { logLine: "" },
      },
      { parent: this },
    );
    this.registerOutputs({ kubeconfigPath: this.kubeconfigPath });
  }
}

/** The variables that point the Docker client at its engine. */
function dockerEnv(): Record<string, string> {
  const locating = /^DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)$/;
  const set = Object.entries(process.env).filter(([name]) => locating.test(name));
  return { DOCKER_CONFIG: join(homedir(), ".docker"), ...Object.fromEntries(set) };
}
