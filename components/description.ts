import * as pulumi from "@pulumi/pulumi";
import { StackFolder } from "../lib/paths.ts";
import type { StackDescription } from "../lib/stack/description.ts";
import type { Kubemark } from "./kubemark.ts";
import { rigResource } from "./plugin/resource.ts";
import type { Cluster, Runtime } from "./runtime/runtime.ts";

export interface DescriptionArgs extends Pick<StackDescription, "subject" | "settings"> {
  runtime: Runtime;
  management: Cluster;
  workload: Cluster;
  kubemark: Kubemark;
}

/** The stack, told in a file: outputs exist only after the update, and the tests run within it. */
export class Description extends pulumi.ComponentResource {
  readonly content: pulumi.Output<string>;

  constructor(name: string, args: DescriptionArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Description", name, {}, opts);
    const { runtime, subject, settings } = args;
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
          stack: pulumi.getStack(),
          folder,
          kubeconfigs,
          hollowPods,
          components,
          subject,
          settings,
        };
        return JSON.stringify(description, null, 2);
      });
    const path = runtime.folder.apply((folder) => new StackFolder(folder).description);
    this.content = rigResource("File", name, { path, content }, { parent: this }).content;
    this.registerOutputs();
  }
}
