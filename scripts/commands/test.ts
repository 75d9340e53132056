import { readDescription, type Subject } from "../../lib/description.ts";
import { badInput } from "../../lib/errors.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings.ts";
import { type Flags, overlay, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { checkSelection } from "../prepare.ts";
import { OutFolder } from "../report/out.ts";
import { exitCodeOf, newReport, verdictOf } from "../report/report.ts";
import { runTests } from "../stage/run-tests.ts";

const platformOnly: Subject = {
  name: "the platform alone",
  source: "built-in",
  karpenterVersion: "none",
  selfTest: true,
  warnings: [],
};

/** Flags here apply to this run alone. They do not change the stack's configuration. */
export async function test(names: string[], flags: Flags): Promise<number> {
  const folder = StackFolder.of(stackName(flags.stack));
  const description = readDescription(folder);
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
  const out = new OutFolder(stack, settings.out);
  out.check();
  if (subject) await checkSelection(settings, subject);

  const started = newReport(stack, subject ?? platformOnly, "error");
  // If this process is killed, an earlier run's pass must not stand as this one's.
  out.write({ ...started, error: "The tests did not finish." });
  const findings = await runTests({ ...description, settings }, interruption);
  const report = { ...started, ...findings, verdict: verdictOf(findings) };
  out.write(report);
  out.copyLogs(folder);
  out.announce(report);
  return exitCodeOf(report.verdict);
}
