import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { commandScenario } from "../../engine/record/record.ts";
import { commandTest } from "../../engine/run/command.ts";
import { select } from "../../engine/run/selection.ts";
import { badInput } from "../../lib/errors.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { parseSettings, upgradeScenario } from "../../lib/settings/index.ts";
import { readDescription, type StackDescription } from "../../lib/stack/description.ts";
import { adoptRebuild } from "../../lib/stack/rebuild.ts";
import { refuseWhileTested } from "../../lib/stack/test-lock.ts";
import { ConsoleOutput } from "../console.ts";
import { describeExistingCluster } from "../existing-cluster.ts";
import { type Flags, overlay, scenariosIn, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { StackState } from "../pulumi/backend.ts";
import { promiseReport } from "../supervisor/reporting.ts";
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
  return testAndReport(describeStack(await claimStack(flags), names, flags));
}

/** The tests start a rebuilt provider, as they do any that is displaced. */
async function claimStack(flags: Flags): Promise<StackFolder> {
  const name = stackName(flags.stack);
  await new StackState(name).claim();
  const folder = StackFolder.of(name);
  if (await adoptRebuild(folder)) console.log("The provider was rebuilt, and will be restarted.");
  return folder;
}

/** Runs a command of the user's as the one test. */
export async function exec(command: [string, ...string[]], flags: Flags): Promise<number> {
  const stack = describeStack(await claimStack(flags), [], flags);
  const unused = { focus: undefined, skip: undefined, shard: undefined };
  const settings = { ...stack.settings, ...unused, tests: [commandScenario] };
  return testAndReport({ ...stack, settings }, command);
}

/** The last step of a plain `pulumi up`, which holds the stack's lock meanwhile. */
export function stage(folder: string, out: string): Promise<number> {
  return testAndReport(describeStack(new StackFolder(folder), [], { out }));
}

function describeStack(folder: StackFolder, names: string[], flags: Flags): StackDescription {
  refuseWhileTested(folder);
  const description = readDescription(folder);
  const { subject, settings: stored } = description;
  const withoutCore = stored.tests.filter((name) => name !== "core");
  const withUpgrade = flags.upgradeFrom
    ? [...new Set([...stored.tests, upgradeScenario])]
    : undefined;
  const byDefault = subject ? withUpgrade : withoutCore.length > 0 ? withoutCore : "scale";
  const tests = names.length > 0 ? scenariosIn(names) : byDefault;
  const raw = overlay({ ...stored }, { ...flags, tests, until: "tests" });
  return { ...description, settings: parseSettings(raw, projectRoot) };
}

async function testAndReport(
  stack: StackDescription,
  command?: [string, ...string[]],
): Promise<number> {
  const output = new ConsoleOutput();
  const out = new OutFolder(stack.stack, stack.settings.out);
  out.check();
  promiseReport(out.path, stack);
  const selection = await select(stack.settings, stack.subject, output, interruption);
  if (command) selection.ownTests.push(commandTest(command, (line) => output.notice(line)));
  const report = await runTests(stack, selection, out, output);
  output.verdict(report, out.path);
  return exitCodeOf(report);
}
