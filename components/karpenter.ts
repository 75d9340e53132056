import * as pulumi from "@pulumi/pulumi";
import { shellQuote } from "../lib/host/exec.ts";
import { type Manifest, ofKind } from "../lib/kubernetes/manifests.ts";
import { accountOf, grant, rulesOf } from "../lib/kubernetes/rbac.ts";
import { StackFolder } from "../lib/paths.ts";
import type { ProviderSlot } from "../lib/slots/provider.ts";
import { providerComponent } from "../lib/stack/description.ts";
import type { Catalogue } from "./catalogue.ts";
import type { KarpenterCrds } from "./karpenter-crds.ts";
import { applyRbac } from "./objects.ts";
import { rigResource } from "./plugin/resource.ts";
import type { Cluster, ControllerArgs, Runtime } from "./runtime/runtime.ts";

export interface KarpenterArgs {
  runtime: Runtime;
  management: Cluster;
  workload: Cluster;
  catalogue: Catalogue;
  crds: KarpenterCrds;
  slot: ProviderSlot;
  /** These follow the rig's own arguments, and so override them. */
  extraArgs: string[];
}

/** For a provider that ships no RBAC for a management cluster: its cluster-wide rules, and its Roles' for Cluster API. */
function derivedRbac(own: Manifest[]): Manifest[] {
  const isOfClusterApi = (group: string): boolean => /(^|\.)cluster\.x-k8s\.io$/.test(group);
  const ofRoles = rulesOf(ofKind(own, "Role")).flatMap(({ apiGroups = [], ...rule }) => {
    const groups = apiGroups.includes("*")
      ? ["cluster.x-k8s.io"]
      : apiGroups.filter(isOfClusterApi);
    return groups.length > 0 ? { ...rule, apiGroups: groups } : [];
  });
  const account = { namespace: "default", name: "karpenter-machines" };
  return grant(account, [...rulesOf(ofKind(own, "ClusterRole")), ...ofRoles]);
}

/** The provider under test, with no more permissions than it ships with. */
export class Karpenter extends pulumi.ComponentResource {
  constructor(name: string, args: KarpenterArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Karpenter", name, {}, opts);
    const { runtime, management, workload, catalogue, crds, slot, extraArgs } = args;
    const account = accountOf(slot.rbac);
    const remote =
      management === workload ? undefined : (slot.managementRbac ?? derivedRbac(slot.rbac));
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

    const controller: Omit<ControllerArgs, "executable"> = {
      identity: { cluster: workload, account },
      shipped: slot.shipped,
      env: ({ host }) => ({
        SYSTEM_NAMESPACE: account.namespace,
        LOG_LEVEL: "debug",
        // A variable, not a flag, as only the reference provider knows of a bind address.
        BIND_ADDRESS: host,
        // It reads its credentials once, so another account must restart it.
        RIG_ACCOUNTS: accounts.map(({ namespace, name }) => `${namespace}/${name}`).join(),
      }),
      failWhenForbidden: true,
      args: ({ healthPort, metricsPort, kubeconfig }) => [
        ...(remote
          ? [
              pulumi.interpolate`--cluster-api-kubeconfig=${kubeconfig("management", { cluster: management, account: accountOf(remote) })}`,
            ]
          : []),
        pulumi.interpolate`--health-probe-port=${healthPort}`,
        pulumi.interpolate`--metrics-port=${metricsPort()}`,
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
      const invocation = pulumi.output(runtime.invocation(providerComponent, controller, this));
      const content = invocation.apply(({ args, env }) => environmentFile(args, env));
      rigResource("File", "provider-environment", { path, content }, last);
    } else throw new Error("This runtime runs the provider in a pod, which the user cannot start.");
    this.registerOutputs();
  }
}

/** For a shell or a debugger. Each of Karpenter's flags can be given as a variable. */
function environmentFile(args: string[], env: Record<string, string>): string {
  const flags = args.map((arg): [string, string] => {
    const [flag = "", ...value] = arg.replace(/^-+/, "").split("=");
    return [flag.toUpperCase().replace(/\W/g, "_"), value.length > 0 ? value.join("=") : "true"];
  });
  return [...Object.entries(env), ...flags]
    .map(([name, value]) => `${name}=${shellQuote(value)}\n`)
    .join("");
}
