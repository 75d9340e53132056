import { badInput } from "../../lib/errors.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import {
  readDescription,
  type StackDescription,
  type Subject,
} from "../../lib/stack/description.ts";
import { type Flags, overlay, stackName } from "../flags.ts";
import { OutFolder } from "../report/out.ts";
import { exitCodeOf } from "../report/report.ts";
import { describeBorrowed } from "../stage/borrowed.ts";
import { stage } from "../stage/index.ts";

const platformOnly: Subject = {
  name: "the platform alone",
  source: "built-in",
  karpenterVersion: "none",
  selfTest: true,
  warnings: [],
};

/** Flags here apply to this run alone. They do not change the stack's configuration. */
export async function test(names: string[], flags: Flags): Promise<number> {
  const { kubeconfig } = flags;
  if (typeof kubeconfig !== "string") return testAndReport(describeStack(names, flags));
  return withScratch(async (scratch) =>
    testAndReport(await describeBorrowed(names, { ...flags, kubeconfig }, scratch)),
  );
}

function describeStack(names: string[], flags: Flags): StackDescription {
  if (flags.managementKubeconfig !== undefined) {
    throw badInput("--management-kubeconfig is for a cluster of your own. Give --kubeconfig too.");
  }
  const description = readDescription(StackFolder.of(stackName(flags.stack)));
  const { stack, subject } = description;
  const tests = names.length > 0 ? names.join(",") : subject ? undefined : "scale";
  const settings = parseSettings(
    overlay({ ...description.settings }, { ...flags, tests, until: "tests" }),
    projectRoot,
  );
  if (!subject && settings.tests.includes("core")) {
    throw badInput(
      `Stack ${stack} has no provider for core to test. Run \`rig up --until karpenter\` first.`,
    );
  }
  return { ...description, settings };
}

async function testAndReport(description: StackDescription): Promise<number> {
  const out = new OutFolder(description.stack, description.settings.out);
  out.check();
  const report = await stage(description, description.subject ?? platformOnly, out);
  out.announce(report);
  return exitCodeOf(report.verdict);
}
