import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { auditPolicy } from "../../../lib/kubernetes/audit.ts";
import type { ProcessSlot } from "../../../lib/slots/runtime.ts";
import { type Certificate, type Host, loopback, privateKey } from "../host.ts";
import { renderKubeconfig } from "../kubeconfig.ts";
import { type Cluster, type ClusterRole, disposable } from "../runtime.ts";
import {
  apiServerFlags,
  auditFlags,
  clientFlags,
  controllerManagerFlags,
  etcdFlags,
  lazyCollector,
  servingFlags,
} from "./control-plane.ts";

/** A real Kubernetes control plane as processes on loopback, with a CA of its own. */
export class ProcessCluster extends pulumi.ComponentResource implements Cluster {
  readonly provider: k8s.Provider;
  readonly storage: pulumi.Resource;
  readonly kubeconfigPath: pulumi.Output<string>;
  readonly controllerKubeconfig: pulumi.Output<string>;
  readonly authority: Cluster["authority"];
  readonly issuer: Certificate;
  readonly server: pulumi.Output<string>;
  private readonly serving: Certificate;

  constructor(
    private readonly role: ClusterRole,
    private readonly host: Host,
    private readonly programs: ProcessSlot["programs"],
  ) {
    super("rig:runtime:ProcessCluster", role);
    this.storage = host.root;
    this.issuer = host.certificate(
      `${role}-ca`,
      { commonName: `rig ${role} CA`, usage: "authority" },
      this,
    );
    this.serving = this.issue(`${role}-serving`, "server", loopback, [], this);
    const port = host.port(`${role}-apiserver`, this);
    this.server = pulumi.interpolate`https://${loopback}:${port}`;

    const signer = host.certificate(
      `${role}-token-signer`,
      { commonName: "token signer", usage: "authority" },
      this,
    );
    const apiServer = this.startApiServer(port, signer);
    this.startClient(
      "controller-manager",
      controllerManagerFlags(role, this.issuer, signer),
      apiServer,
    );
    if (role === "workload") this.startClient("scheduler", [], apiServer);

    const admin = this.issue(`${role}-admin`, "client", "rig-admin", ["system:masters"], this);
    const adminKubeconfig = this.renderFor(admin);
    this.kubeconfigPath = this.writeKubeconfig(role, adminKubeconfig, this);
    this.authority = { certificate: this.issuer.certificate, key: privateKey(this.issuer) };
    this.controllerKubeconfig = pulumi
      .all([this.server, this.issuer.certificate, admin.certificate, privateKey(admin)])
      .apply(([server, authority, certificate, key]) =>
        renderKubeconfig(role, server, authority, {
          "client-certificate-data": btoa(certificate),
          "client-key-data": btoa(key),
        }),
      );
    this.provider = new k8s.Provider(
      role,
      {
        // The PID changes the kubeconfig, so Pulumi reconnects after the API server restarts.
        kubeconfig: pulumi.interpolate`# API server ${apiServer.pid}\n${adminKubeconfig}`,
        clusterIdentifier: role,
        ...disposable,
      },
      { parent: this },
    );
    this.registerOutputs({ kubeconfigPath: this.kubeconfigPath });
  }

  /** Writes a kubeconfig for one user of this cluster and returns its path. */
  kubeconfigFor(
    name: string,
    user: string,
    groups: string[],
    parent: pulumi.Resource,
  ): pulumi.Output<string> {
    return this.writeKubeconfig(
      name,
      this.renderFor(this.issue(name, "client", user, groups, parent)),
      parent,
    );
  }

  issue(
    name: string,
    usage: "server" | "client",
    commonName: string,
    groups: string[],
    parent: pulumi.Resource,
  ): Certificate {
    return this.host.certificate(name, { commonName, groups, usage, issuer: this.issuer }, parent);
  }

  private renderFor(client: Certificate): pulumi.Output<string> {
    return pulumi
      .all([this.server, this.issuer.certificate, client.path])
      .apply(([server, authority, path]) =>
        renderKubeconfig(this.role, server, authority, {
          "client-certificate": join(path, "tls.crt"),
          "client-key": join(path, "tls.key"),
        }),
      );
  }

  private writeKubeconfig(
    name: string,
    content: pulumi.Output<string>,
    parent: pulumi.Resource,
  ): pulumi.Output<string> {
    return this.host.file(
      `${name}-kubeconfig`,
      { path: this.host.folder.kubeconfig(name), content },
      parent,
    );
  }

  private startApiServer(port: pulumi.Output<number>, signer: Certificate): Daemon {
    const { host, role, programs, issuer } = this;
    const etcd = host.daemon(
      `${role}-etcd`,
      {
        executable: programs.etcd,
        args: etcdFlags,
        env: lazyCollector,
        ready: { logLine: "serving client traffic" },
      },
      { parent: this },
    );
    const policy = host.file(
      `${role}-audit-policy`,
      {
        path: join(host.folder.path, `${role}-audit-policy.json`),
        content: JSON.stringify(auditPolicy),
      },
      this,
    );
    return host.daemon(
      `${role}-apiserver`,
      {
        executable: programs["kube-apiserver"],
        env: lazyCollector,
        args: [
          ...servingFlags(port, this.serving),
          ...apiServerFlags(role, issuer, signer),
          ...auditFlags(policy, host.folder.auditLog(role)),
        ],
        ready: { url: pulumi.interpolate`${this.server}/readyz`, authority: issuer.certificate },
      },
      { parent: this, dependsOn: etcd },
    );
  }

  private startClient(
    kind: "controller-manager" | "scheduler",
    flags: pulumi.Input<string>[],
    apiServer: Daemon,
  ): void {
    const name = `${this.role}-${kind}`;
    const port = this.host.port(name, this);
    const kubeconfig = this.kubeconfigFor(name, `system:kube-${kind}`, [], this);
    this.host.daemon(
      name,
      {
        executable: this.programs[`kube-${kind}`],
        env: lazyCollector,
        args: [...servingFlags(port, this.serving), ...clientFlags(kubeconfig), ...flags],
        ready: {
          url: pulumi.interpolate`https://${loopback}:${port}/healthz`,
          authority: this.issuer.certificate,
        },
      },
      { parent: this, dependsOn: apiServer },
    );
  }
}

type Daemon = ReturnType<Host["daemon"]>;
