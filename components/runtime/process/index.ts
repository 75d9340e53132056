import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { hollowHost, hollowKubelets } from "../../../lib/host/usage.ts";
import { accountOf, rbacIn } from "../../../lib/kubernetes/rbac.ts";
import { builtInManifests } from "../../../lib/slots/kubemark.ts";
import type { ProcessSlot } from "../../../lib/slots/runtime.ts";
import { applyManifests } from "../../objects.ts";
import { tokenOf } from "../access.ts";
import { type Host, loopback } from "../host.ts";
import type {
  ClusterRole,
  ControllerArgs,
  HollowNodes,
  Identity,
  Invocation,
  Placement,
  Runtime,
  Webhook,
} from "../runtime.ts";
import { ProcessCluster } from "./cluster.ts";

/** Everything as processes of the current user: no root, no Docker. */
export class ProcessRuntime implements Runtime<ProcessCluster> {
  readonly folder: pulumi.Output<string>;
  readonly components: readonly string[];

  constructor(
    private readonly host: Host,
    private readonly programs: ProcessSlot["programs"],
  ) {
    this.folder = host.root.path;
    this.components = host.daemons;
  }

  cluster(role: ClusterRole): ProcessCluster {
    return new ProcessCluster(role, this.host, this.programs);
  }

  webhook(
    controller: string,
    { cluster: caller }: Identity<ProcessCluster>,
    parent: pulumi.Resource,
  ): Webhook {
    const name = `${controller}-webhook`;
    const port = this.host.port(name, parent);
    const serving = caller.issue(name, "server", loopback, [], parent);
    return {
      port,
      certificateDir: serving.path,
      clientConfig: (path) => ({
        url: pulumi.interpolate`https://${loopback}:${port}${path}`,
        caBundle: caller.authority.certificate.apply(btoa),
      }),
    };
  }

  controller(
    name: string,
    args: ControllerArgs<ProcessCluster>,
    opts: pulumi.ResourceOptions,
  ): pulumi.Resource {
    const { executable } = args;
    if ("image" in executable)
      throw new Error(`The process runtime cannot run ${executable.image}.`);
    const { healthPort, ...invocation } = this.invocation(name, args, opts);
    return this.host.daemon(
      name,
      {
        executable,
        ...invocation,
        ready: {
          url: pulumi.interpolate`http://${loopback}:${healthPort}/readyz`,
          mayLackCheck: true,
        },
        failWhenForbidden: args.failWhenForbidden,
      },
      opts,
    );
  }

  invocation(
    name: string,
    args: Omit<ControllerArgs<ProcessCluster>, "executable">,
    opts: pulumi.ResourceOptions,
  ): Invocation & Pick<Placement, "healthPort"> {
    const parent = opts.parent ?? this.host.root;
    const port = (purpose: string): pulumi.Output<number> =>
      this.host.port(`${name}-${purpose}`, parent);
    const placement: Placement<ProcessCluster> = {
      host: loopback,
      healthPort: port("health"),
      metricsPort: () => port("metrics"),
      kubeconfig: (purpose, identity) => kubeconfigOf(`${name}-${purpose}`, identity, parent),
      credentials: ({ cluster, account }) => tokenOf(cluster, account, opts),
      secret: (_, value) => pulumi.secret(value),
    };
    return {
      healthPort: placement.healthPort,
      args: args.args(placement),
      env: { ...args.env?.(placement), KUBECONFIG: kubeconfigOf(name, args.identity, parent) },
    };
  }

  hostHollowNodes(management: ProcessCluster, parent: pulumi.Resource): HollowNodes {
    const rbac = rbacIn(join(builtInManifests, "host-rbac.yaml"));
    const kubelet = this.host.program(this.programs["hollow-kubelet"]);
    const args: ControllerArgs<ProcessCluster> = {
      executable: this.programs["kubemark-controller"],
      identity: { cluster: management, account: accountOf(rbac) },
      args: ({ host, healthPort }) => [
        "host",
        pulumi.interpolate`--health-addr=${host}:${healthPort}`,
        pulumi.interpolate`--hollow-kubelet=${kubelet}`,
        `--work-dir=${this.host.folder.workDir(hollowKubelets)}`,
        `--log-dir=${join(this.host.folder.logs, hollowKubelets)}`,
      ],
    };
    this.controller(hollowHost, args, {
      parent,
      dependsOn: applyManifests(management, rbac, { parent }),
    });
    const pods = { kubeconfig: management.kubeconfigPath };
    return { controllerArgs: [], machineSpec: {}, pods };
  }
}

/** Authenticates as the service account with a client certificate that has its user name. */
function kubeconfigOf(
  name: string,
  { cluster, account }: Identity<ProcessCluster>,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const groups = ["system:serviceaccounts", `system:serviceaccounts:${account.namespace}`];
  return cluster.kubeconfigFor(name, user, groups, parent);
}
