import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../lib/hash.ts";
import type { Description } from "./description.ts";
import { rigResource } from "./plugin/resource.ts";

export interface TestStageArgs {
  description: Description;
  /** What is tested beyond the description, such as programs and manifests. A change reruns the tests. */
  tested: unknown;
}

/** Runs the tests as the last step of an update. A failure fails the update and leaves the stack. */
export class TestStage extends pulumi.ComponentResource {
  constructor(name: string, args: TestStageArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:TestStage", name, {}, opts);
    const triggers = [
      args.description.content.apply((text) => sha256(text)),
      sha256(JSON.stringify(args.tested)),
    ];
    // Replaced, not updated: a failed update would leave the earlier pass on record.
    const replace = { replaceOnChanges: ["*"], deleteBeforeReplace: true };
    rigResource(
      "Stage",
      name,
      { stack: pulumi.getStack(), triggers },
      { parent: this, dependsOn: opts?.dependsOn, ...replace },
    );
    this.registerOutputs();
  }
}
