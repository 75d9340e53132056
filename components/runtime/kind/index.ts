import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../../../lib/hash.ts";
import {
  Blueprint,
  componentLabel,
  mountPath,
  nonRootUser,
  overridesAnnotation,
  revisionLabel,
} from "../../../lib/kubernetes/blueprint.ts";
import { type Followed, readyLine } from "../../../lib/kubernetes/followed.ts";
import type { KindSlot } from "../../../lib/slots/runtime.ts";
import { applyManifests, optionsIn, secret, undoesEdits, withoutWaiting } from "../../objects.ts";
import { tokenKubeconfig, tokenOf } from "../access.ts";
import { type Host, privateKey } from "../host.ts";
import type {
  ClusterRole,
  ControllerArgs,
  HollowNodes,
  Identity,
  Placement,
  Runtime,
  Webhook,
} from "../runtime.ts";
import { KindCluster } from "./cluster.ts";
import { hostHollowPods } from "./hollow-nodes.ts";
import { contentOf, provideImage } from "./images.ts";
import { Tools } from "./tools.ts";

type Files = Record<string, pulumi.Input<string>>;

const ports = { health: 8081, metrics: 8080, webhook: 9443 };
// A node may have an image to pull first.
const readySeconds = 300;

/** Two kind clusters, with each controller as a Deployment. */
export class KindRuntime implements Runtime<KindCluster> {
  readonly folder: pulumi.Output<string>;
  readonly components: readonly string[];
  private readonly tools: Tools;
  private readonly webhookFiles = new Map<string, Files>();

  constructor(
    private readonly host: Host,
    private readonly slot: KindSlot,
  ) {
    this.folder = host.root.path;
    this.components = host.daemons;
    this.tools = new Tools(host, slot.programs.kind);
  }

  cluster(role: ClusterRole): KindCluster {
    const { nodeImage, workloadAddress } = this.slot;
    const publicAddress = role === "workload" ? workloadAddress : undefined;
    return new KindCluster(role, { tools: this.tools, nodeImage, publicAddress });
  }

  webhook(controller: string, { account }: Identity, parent: pulumi.Resource): Webhook {
    const name = `${controller}-webhook`;
    const service = { name, namespace: account.namespace };
    const issuer = this.host.certificate(
      `${name}-ca`,
      { commonName: "rig webhook CA", usage: "authority" },
      parent,
    );
    const commonName = `${name}.${service.namespace}.svc`;
    const serving = this.host.certificate(name, { commonName, usage: "server", issuer }, parent);
    this.webhookFiles.set(controller, {
      "tls.crt": serving.certificate,
      "tls.key": privateKey(serving),
    });
    return {
      port: ports.webhook,
      certificateDir: mountPath(name),
      clientConfig: (path) => ({
        service: { ...service, path },
        caBundle: issuer.certificate.apply(btoa),
      }),
    };
  }

  controller(
    name: string,
    args: ControllerArgs<KindCluster>,
    opts: pulumi.ResourceOptions,
  ): pulumi.Resource {
    const { executable, identity, shipped = [] } = args;
    const { cluster } = identity;
    const { namespace } = identity.account;
    const parent = opts.parent ?? cluster;
    const blueprint = new Blueprint(name, identity.account, shipped);

    const mounted = new Map<string, Files>();
    const hidden: Files = {};
    const placement: Placement<KindCluster> = {
      host: "0.0.0.0",
      healthPort: blueprint.port("health", ports.health),
      metricsPort: () => blueprint.port("metrics", ports.metrics),
      kubeconfig: (purpose, other) => {
        const kubeconfig = tokenKubeconfig(other.cluster, other.account, opts);
        mounted.set(`${name}-${purpose}`, { kubeconfig });
        return `${mountPath(`${name}-${purpose}`)}/kubeconfig`;
      },
      credentials: (other) => tokenOf(other.cluster, other.account, opts),
      secret: (key, value) => {
        hidden[`RIG_${key}`] = pulumi.secret(value);
        return `$(RIG_${key})`;
      },
    };
    const invocation = { args: args.args(placement), env: args.env?.(placement) ?? {} };
    const objects = [...blueprint.others];
    const webhookFiles = this.webhookFiles.get(name);
    if (webhookFiles) {
      const metadata = { name: `${name}-webhook`, namespace };
      const spec = {
        selector: { [componentLabel]: name },
        ports: [{ port: 443, targetPort: ports.webhook }],
      };
      mounted.set(metadata.name, webhookFiles);
      objects.push({ apiVersion: "v1", kind: "Service", metadata, spec });
    }
    const secretEnv = Object.keys(hidden).length > 0 ? `${name}-environment` : undefined;
    const secrets = [...mounted, ...(secretEnv ? [[secretEnv, hidden] as const] : [])].map(
      ([name, files]) => secret({ name, namespace }, files),
    );
    const parts = applyManifests(cluster, [...objects.map(withoutWaiting), ...secrets], opts);

    const wrapping = { entrypoint: blueprint.entrypoint, user: nonRootUser, tag: "built" };
    const overrides = { ...invocation, secrets: [...mounted.keys()], secretEnv };
    const image = provideImage(
      this.tools,
      name,
      { ...wrapping, executable, owner: cluster },
      parent,
    );
    const pod = blueprint.pod<pulumi.Input<string>>(image, overrides);
    // A changed file, or a rebuilt image of the same name, needs a new pod too.
    const revision = pulumi.unsecret(
      pulumi
        .jsonStringify([
          pod,
          [...mounted.values(), hidden],
          contentOf(executable),
          cluster.instance,
        ])
        .apply((text) => sha256(text).slice(0, 12)),
    );
    const deployment = new k8s.apps.v1.Deployment(
      `${namespace}/${blueprint.name}`,
      {
        // Pulumi would wait until its timeout on a crash loop. The follower reports the cause at
        // once.
        metadata: {
          name: blueprint.name,
          namespace,
          annotations: {
            ...undoesEdits,
            "pulumi.com/skipAwait": "true",
            [overridesAnnotation]: pulumi.jsonStringify(overrides),
          },
        },
        spec: blueprint.deploymentSpec(pod, revision) as k8s.types.input.apps.v1.DeploymentSpec,
      },
      optionsIn(cluster, pulumi.mergeOptions(opts, { dependsOn: parts })),
    );

    const followed: pulumi.Input<Record<keyof Followed, unknown>> = {
      kubeconfig: cluster.kubeconfigPath,
      namespace,
      selector: pulumi.interpolate`${componentLabel}=${name},${revisionLabel}=${revision}`,
      healthPort: placement.healthPort,
      denied: args.denied,
    };
    return this.host.daemon(
      name,
      {
        // The follower exits with its pod, so restart it when the Deployment is replaced.
        executable: { path: process.execPath, sha256: deployment.metadata.uid },
        args: [join(import.meta.dirname, "follower", "main.js"), pulumi.jsonStringify(followed)],
        ready: { logLine: readyLine, seconds: readySeconds },
        failWhenForbidden: args.failWhenForbidden,
      },
      { parent, dependsOn: deployment },
    );
  }

  hostHollowNodes(management: KindCluster, parent: pulumi.Resource): HollowNodes {
    return hostHollowPods(this.tools, this.slot, management, parent);
  }
}
