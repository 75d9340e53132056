import * as pulumi from "@pulumi/pulumi";
import { shellQuote } from "../lib/host/exec.ts";
import { accountOf, managementRbacOf } from "../lib/kubernetes/rbac.ts";
import { StackFolder } from "../lib/paths.ts";
import type { Settings } from "../lib/settings/index.ts";
import { mayBeSecret } from "../lib/settings/provider-env.ts";
import type { ProviderSlot } from "../lib/slots/provider.ts";
import { providerComponent } from "../lib/stack/description.ts";
import type { Catalogue } from "./catalogue.ts";
import type { KarpenterCrds } from "./karpenter-crds.ts";
import { applyRbac } from "./objects.ts";
import { rigResource } from "./plugin/resource.ts";
import type { Cluster, ControllerArgs, Identity, Placement, Runtime } from "./runtime/runtime.ts";

export interface KarpenterArgs {
  runtime: Runtime;
  management: Cluster;
  workload: Cluster;
  catalogue: Catalogue;
  crds: KarpenterCrds;
  slot: ProviderSlot;
  /** These follow the rig's own arguments, and so override them. */
  extraArgs: string[];
  /** These override the rig's own variables. */
  extraEnv?: Record<string, string>;
  /** How the provider is told of the management cluster. The default is `kubeconfig`. */
  managementAccess?: Settings["managementAccess"];
}

/** By the names of upstream's flags. */
function accessTo(
  identity: Identity,
  way: KarpenterArgs["managementAccess"] = "kubeconfig",
  { kubeconfig, credentials, secret }: Placement,
): Record<string, pulumi.Input<string>> {
  if (way === "kubeconfig") return { "cluster-api-kubeconfig": kubeconfig("management", identity) };
  const { server, authority, token } = credentials(identity);
  return {
    "cluster-api-url": server,
    "cluster-api-token": secret("MANAGEMENT_TOKEN", token),
    "cluster-api-certificate-authority-data": authority,
  };
}

/** Each of Karpenter's flags can be given as this variable. */
function variableFor(flag: string): string {
  return flag.toUpperCase().replace(/\W/g, "_");
}

/** The provider under test, with no more permissions than it ships with. */
export class Karpenter extends pulumi.ComponentResource {
  constructor(name: string, args: KarpenterArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Karpenter", name, {}, opts);
    const { runtime, management, workload, catalogue, crds, slot, extraArgs } = args;
    const { extraEnv = {}, managementAccess: way } = args;
    const account = accountOf(slot.rbac);
    const remote = management === workload ? undefined : managementRbacOf(slot);
    const rbac = [
      ...applyRbac(workload, slot.rbac, { parent: this }),
      ...(remote
        ? applyRbac(management, remote, {
            parent: this,
            prefix: slot.managementRbac && "management",
          })
        : []),
    ];
    const accounts = remote ? [account, accountOf(remote)] : [account];
    const gates = Object.entries(slot.featureGates).map(([gate, on]) => `${gate}=${on}`);

    const access = (placement: Placement): [string, pulumi.Input<string>][] =>
      Object.entries(
        remote ? accessTo({ cluster: management, account: accountOf(remote) }, way, placement) : {},
      );

    const controller: Omit<ControllerArgs, "executable"> = {
      identity: { cluster: workload, account },
      shipped: slot.shipped,
      env: (placement) => ({
        SYSTEM_NAMESPACE: account.namespace,
        LOG_LEVEL: "debug",
        // A variable, not a flag, as only the reference provider knows of a bind address.
        BIND_ADDRESS: placement.host,
        // It reads its credentials once, so another account must restart it.
        RIG_ACCOUNTS: accounts.map(({ namespace, name }) => `${namespace}/${name}`).join(),
        ...Object.fromEntries([
          ...(way === "env" ? access(placement) : []).map(
            ([flag, value]) => [variableFor(flag), value] as const,
          ),
          ...Object.entries(extraEnv).map(
            ([name, value]) =>
              [name, mayBeSecret(value) ? placement.secret(`ENV_${name}`, value) : value] as const,
          ),
        ]),
      }),
      failWhenForbidden: true,
      args: (placement) => [
        ...(way === "env" ? [] : access(placement)).map(
          ([flag, value]) => pulumi.interpolate`--${flag}=${value}`,
        ),
        pulumi.interpolate`--health-probe-port=${placement.healthPort}`,
        pulumi.interpolate`--metrics-port=${placement.metricsPort()}`,
        "--disable-leader-election",
        ...(gates.length > 0 ? [`--feature-gates=${gates.join(",")}`] : []),
        ...extraArgs,
      ],
    };
    const { executable } = slot;
    const last = pulumi.mergeOptions(
      { dependsOn: opts?.dependsOn },
      { parent: this, dependsOn: [catalogue, crds, ...rbac] },
    );
    if (executable) runtime.controller(providerComponent, { ...controller, executable }, last);
    else if (runtime.invocation) {
      const path = runtime.folder.apply((folder) => new StackFolder(folder).providerEnv);
      const invocation = pulumi.output(runtime.invocation(providerComponent, controller, last));
      const content = invocation.apply(({ args, env }) => environmentFile(args, env));
      rigResource("File", "provider-environment", { path, content }, last);
    } else throw new Error("This runtime runs the provider in a pod, which the user cannot start.");
    this.registerOutputs();
  }
}

/** For a shell or a debugger. */
function environmentFile(args: string[], env: Record<string, string>): string {
  const flags = args.map((arg): [string, string] => {
    const [flag = "", ...value] = arg.replace(/^-+/, "").split("=");
    return [variableFor(flag), value.length > 0 ? value.join("=") : "true"];
  });
  return [...Object.entries(env), ...flags]
    .map(([name, value]) => `${name}=${shellQuote(value)}\n`)
    .join("");
}
