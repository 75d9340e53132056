import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import type { StackFolder } from "../../../lib/paths.ts";
import { accountOf, rbacIn } from "../../../lib/rbac.ts";
import type { Settings } from "../../../lib/settings.ts";
import { type Executable, executable } from "../../../lib/slots/executable.ts";
import { builtInManifests } from "../../../lib/slots/kubemark.ts";
import { applyManifests } from "../../objects.ts";
import type {
  Cluster,
  ClusterRole,
  ControllerArgs,
  Identity,
  Placement,
  Runtime,
  Webhook,
} from "../runtime.ts";
import { controlPlanePrograms, ProcessCluster } from "./cluster.ts";
import { Host, loopback } from "./host.ts";

const programNames = [...controlPlanePrograms, "kubemark-controller", "hollow-kubelet"] as const;
type Programs = Record<(typeof programNames)[number], Executable>;

/** Everything as processes of the current user: no root, no Docker. */
export class ProcessRuntime implements Runtime {
  readonly folder: pulumi.Output<string>;
  readonly components: readonly string[];

  static async create(folder: StackFolder, settings: Settings): Promise<ProcessRuntime> {
    const programs = await Promise.all(
      programNames.map(async (name) => [name, await executable(name, settings)] as const),
    );
    return new ProcessRuntime(new Host(folder), Object.fromEntries(programs) as Programs);
  }

  private constructor(
    private readonly host: Host,
    private readonly programs: Programs,
  ) {
    this.folder = host.root.path;
    this.components = host.daemons;
  }

  cluster(role: ClusterRole): Cluster {
    return new ProcessCluster(role, this.host, this.programs);
  }

  webhook(name: string, caller: Cluster, parent: pulumi.Resource): Webhook {
    const port = this.host.port(name, parent);
    const serving = (caller as ProcessCluster).issue(name, "server", loopback, [], parent);
    return {
      port,
      certificateDir: serving.path,
      clientConfig: (path) => ({
        url: pulumi.interpolate`https://${loopback}:${port}${path}`,
        caBundle: caller.authority.certificate.apply(btoa),
      }),
    };
  }

  controller(name: string, args: ControllerArgs, opts: pulumi.ResourceOptions): pulumi.Resource {
    const parent = opts.parent ?? this.host.root;
    const port = (purpose: string): pulumi.Output<number> =>
      this.host.port(`${name}-${purpose}`, parent);
    const placement: Placement = {
      host: loopback,
      healthPort: port("health"),
      port,
      kubeconfig: (purpose, identity) => kubeconfigOf(`${name}-${purpose}`, identity, parent),
    };
    return this.host.daemon(
      name,
      {
        executable: args.executable,
        args: args.args(placement),
        env: { ...args.env, KUBECONFIG: kubeconfigOf(name, args.identity, parent) },
        ready: { url: pulumi.interpolate`http://${loopback}:${placement.healthPort}/readyz` },
        failWhenForbidden: args.failWhenForbidden,
      },
      opts,
    );
  }

  hostHollowNodes(management: Cluster, parent: pulumi.Resource): void {
    const rbac = rbacIn(join(builtInManifests, "host-rbac.yaml"));
    const kubelet = this.host.program(this.programs["hollow-kubelet"]);
    const args: ControllerArgs = {
      executable: this.programs["kubemark-controller"],
      identity: { cluster: management, account: accountOf(rbac) },
      args: ({ host, healthPort }) => [
        "host",
        pulumi.interpolate`--health-addr=${host}:${healthPort}`,
        pulumi.interpolate`--hollow-kubelet=${kubelet}`,
        `--work-dir=${this.host.folder.workDir("hollow-kubelets")}`,
        `--log-dir=${join(this.host.folder.logs, "hollow-kubelets")}`,
      ],
    };
    this.controller("hollow-host", args, {
      parent,
      dependsOn: applyManifests(management, rbac, { parent }),
    });
  }
}

/** RBAC knows a service account by this user name, whether a token or a certificate bears it. */
function kubeconfigOf(
  name: string,
  { cluster, account }: Identity,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const groups = ["system:serviceaccounts", `system:serviceaccounts:${account.namespace}`];
  return (cluster as ProcessCluster).kubeconfigFor(name, user, groups, parent);
}
