import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { select } from "../../engine/run/selection.ts";
import { badInput } from "../../lib/errors.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { readDescription, type StackDescription } from "../../lib/stack/description.ts";
import { refuseWhileTested } from "../../lib/stack/test-lock.ts";
import { ConsoleOutput } from "../console.ts";
import { describeExistingCluster } from "../existing-cluster.ts";
import { type Flags, overlay, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { StackState } from "../pulumi/backend.ts";
import { test as runTests } from "../update.ts";

/** Flags here apply to this run alone. They do not change the stack's configuration. */
export async function test(names: string[], flags: Flags): Promise<number> {
  const { kubeconfig } = flags;
  if (typeof kubeconfig === "string") {
    return withScratch(async (scratch) =>
      testAndReport(await describeExistingCluster(names, { ...flags, kubeconfig }, scratch)),
    );
  }
  if (flags.managementKubeconfig !== undefined) {
    throw badInput("--management-kubeconfig is for a cluster of your own. Give --kubeconfig too.");
  }
  const name = stackName(flags.stack);
  await new StackState(name).claim();
  return testAndReport(describeStack(StackFolder.of(name), names, flags));
}

/** The last step of a plain `pulumi up`, which holds the stack's lock meanwhile. */
export function stage(folder: string, out: string): Promise<number> {
  return testAndReport(describeStack(new StackFolder(folder), [], { out }));
}

function describeStack(folder: StackFolder, names: string[], flags: Flags): StackDescription {
  refuseWhileTested(folder);
  const description = readDescription(folder);
  const { subject, settings: stored } = description;
  const withoutCore = stored.tests.filter((name) => name !== "core").join(",") || "scale";
  const tests = names.length > 0 ? names.join(",") : subject ? undefined : withoutCore;
  const raw = overlay({ ...stored }, { ...flags, tests, until: "tests" });
  return { ...description, settings: parseSettings(raw, projectRoot) };
}

async function testAndReport(stack: StackDescription): Promise<number> {
  const output = new ConsoleOutput();
  const out = new OutFolder(stack.stack, stack.settings.out);
  out.check();
  const selection = await select(stack.settings, stack.subject, output, interruption);
  const report = await runTests(stack, selection, out, output);
  output.verdict(report, out.path);
  return exitCodeOf(report);
}
