import { isAbsolute, relative } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { contentHash, sha256 } from "../lib/hash.ts";
import { OutFolder } from "../lib/out-folder.ts";
import type { Settings } from "../lib/settings/index.ts";
import { scenarioExtension } from "../lib/settings/lists.ts";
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
    const { settings, folder, content } = args.description;
    const out = new OutFolder(pulumi.getStack(), settings.out).path;
    const trigger = testTrigger(settings, args.tested);
    // Replaced, not updated: a failed update would leave the earlier pass on record.
    const replace = { replaceOnChanges: ["*"], deleteBeforeReplace: true };

    const holdsBaseline = settings.baseline && !relative(out, settings.baseline).startsWith("..");
    // It has no parent, since a child would wait for all that the stage waits for.
    const reset = holdsBaseline
      ? []
      : [rigResource("ReportReset", name, { out, trigger }, replace)];
    rigResource(
      "Stage",
      name,
      { folder, out, triggers: [content.apply((text) => sha256(text)), trigger] },
      pulumi.mergeOptions(
        { dependsOn: opts?.dependsOn },
        { parent: this, dependsOn: reset, ...replace },
      ),
    );
    this.registerOutputs();
  }
}

/** Changes with the settings, with the contents of the files that they name, and with `tested`. */
export function testTrigger(settings: Settings, tested: unknown): string {
  const { expect, defaultNodeclass, defaultNodepool, programs, coreDir, against, upgradeFrom } =
    settings;
  const files = [expect, defaultNodeclass, defaultNodepool, programs["regression-suite"]];
  const contents = [
    ...files.map((path) => path && contentHash(path)),
    ...settings.tests.filter(isAbsolute).map((path) => contentHash(path, scenarioExtension)),
    coreDir && contentHash(coreDir, /\.(go|mod|sum|ya?ml)$/),
    ...[against, upgradeFrom].map((path) => path && contentHash(path, /^bin\/|\.ya?ml$/)),
  ];
  return sha256(JSON.stringify([settings, contents, tested]));
}
