import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { type Manifest, readManifests } from "../lib/kubernetes/manifests.ts";
import { grant, rulesOf } from "../lib/kubernetes/rbac.ts";
import type { Executable } from "../lib/slots/executable.ts";
import { applyCrds, applyManifests, applyRbac } from "./objects.ts";
import type { Cluster, Runtime, Webhook } from "./runtime/runtime.ts";

export interface ClusterApiArgs {
  runtime: Runtime;
  management: Cluster;
  executable: Executable;
  /** The `config` folder of Cluster API's source. */
  config: string;
  /**
   * Serve no older API version. An API server converts every write to each version that it serves,
   * through the webhook, whether or not any client reads that version.
   */
  currentVersionOnly?: boolean;
}

const account = { namespace: "capi-system", name: "capi-manager" };

/** A Cluster that the CRD's schema accepts and the webhook denies. It shows that the webhook is called. */
const clusterOfNothing: Manifest = {
  apiVersion: "cluster.x-k8s.io/v1beta2",
  kind: "Cluster",
  metadata: { name: "webhook-probe", namespace: "default" },
  spec: { paused: true },
};

/** Cluster API's core controller, with its CRDs, admission webhooks and conversion. */
export class ClusterApi extends pulumi.ComponentResource {
  constructor(name: string, args: ClusterApiArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:ClusterApi", name, {}, opts);
    const { runtime, management, executable, config } = args;
    const read = (path: string): Manifest[] => readManifests(join(config, path));
    const identity = { cluster: management, account };
    const webhook = runtime.webhook(name, identity, this);
    const rbac = grant(account, rulesOf(read("rbac/role.yaml")));

    const converted = read("crd/patches").map(({ metadata }) => metadata.name);
    const crds = read("crd/bases").map((crd) =>
      args.currentVersionOnly
        ? withStoredVersionOnly(crd)
        : converted.includes(crd.metadata.name)
          ? withConversion(crd, webhook)
          : crd,
    );
    const admission = read("webhook/manifests.yaml").map((object) => servedBy(object, webhook));
    const served = applyCrds(management, crds, { parent: this });
    applyManifests(management, admission, { parent: this });

    runtime.controller(
      name,
      {
        executable,
        identity,
        denied: clusterOfNothing,
        env: () => ({ GOGC: "400" }),
        args: ({ host, healthPort }) => [
          pulumi.interpolate`--health-addr=${host}:${healthPort}`,
          pulumi.interpolate`--webhook-port=${webhook.port}`,
          pulumi.interpolate`--webhook-cert-dir=${webhook.certificateDir}`,
          "--diagnostics-address=0",
          "--feature-gates=ClusterTopology=true,MachineTaintPropagation=true",
          // The default rate limits would be the bottleneck of the scale test.
          "--clustercache-client-qps=100",
          "--clustercache-client-burst=200",
          // With more, a busy API server's watches fall behind its writes, and every write conflicts.
          "--machine-concurrency=4",
          // These CRDs are new, and Pulumi owns them.
          "--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
        ],
      },
      { parent: this, dependsOn: [...served, ...applyRbac(management, rbac, { parent: this })] },
    );
    this.registerOutputs();
  }
}

function withStoredVersionOnly(crd: Manifest): Manifest {
  const spec = crd.spec as { versions: { storage: boolean }[] };
  return { ...crd, spec: { ...spec, versions: spec.versions.filter(({ storage }) => storage) } };
}

function withConversion(crd: Manifest, webhook: Webhook): Manifest {
  const conversion = {
    strategy: "Webhook",
    webhook: { conversionReviewVersions: ["v1"], clientConfig: webhook.clientConfig("/convert") },
  };
  return { ...crd, spec: { ...(crd.spec as object), conversion } };
}

function servedBy(configuration: Manifest, webhook: Webhook): Manifest {
  const hooks = configuration.webhooks as { clientConfig: { service: { path: string } } }[];
  return {
    ...configuration,
    metadata: { name: `capi-${configuration.metadata.name}` },
    webhooks: hooks.map((hook) => ({
      ...hook,
      clientConfig: webhook.clientConfig(hook.clientConfig.service.path),
    })),
  };
}
