import * as pulumi from "@pulumi/pulumi";
import { StackFolder } from "../lib/paths.ts";
import type { Settings } from "../lib/settings/index.ts";
import { withoutSecrets } from "../lib/settings/provider-env.ts";
import type { Slots } from "../lib/slots/index.ts";
import type { StackDescription } from "../lib/stack/description.ts";
import type { Kubemark } from "./kubemark.ts";
import { rigResource } from "./plugin/resource.ts";
import type { Cluster, Runtime } from "./runtime/runtime.ts";

export interface DescriptionArgs extends Pick<StackDescription, "subject" | "settings"> {
  runtime: Runtime;
  management: Cluster;
  workload: Cluster;
  kubemark: Kubemark;
  /** What the stack is made from. Worker and control stacks are made from the same. */
  slots?: Slots;
}

/** Writes what the tests must know into the stack's folder. They run before Pulumi has any outputs. */
export class Description extends pulumi.ComponentResource {
  readonly content: pulumi.Output<string>;
  readonly folder: pulumi.Output<string>;
  readonly settings: Settings;

  constructor(name: string, args: DescriptionArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Description", name, {}, opts);
    const { runtime, subject, settings, slots } = args;
    const components = [...runtime.components];
    const content = pulumi
      .all([
        runtime.folder,
        args.management.kubeconfigPath,
        args.workload.kubeconfigPath,
        args.kubemark.hollowNodes.pods,
      ])
      .apply(([folder, management, workload, hollowPods]) => {
        const kubeconfigs = { management, workload };
        const description: StackDescription = {
          stack: new StackFolder(folder).name,
          folder,
          kubeconfigs,
          hollowPods,
          components,
          subject,
          settings: { ...settings, providerEnv: withoutSecrets(settings.providerEnv) },
        };
        return JSON.stringify(description, null, 2);
      });
    const pathOf = (file: "description" | "slots"): pulumi.Output<string> =>
      runtime.folder.apply((folder) => new StackFolder(folder)[file]);
    // Secret, for the provider's environment, and because a chart may ship a Secret.
    const slotsFile =
      slots &&
      rigResource(
        "File",
        `${name}-slots`,
        { path: pathOf("slots"), content: pulumi.secret(JSON.stringify(slots)) },
        { parent: this, additionalSecretOutputs: ["content"] },
      );
    const options = { parent: this, dependsOn: slotsFile };
    this.content = rigResource(
      "File",
      name,
      { path: pathOf("description"), content },
      options,
    ).content;
    this.folder = runtime.folder;
    this.settings = settings;
    this.registerOutputs();
  }
}
