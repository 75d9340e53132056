import { focusedOn } from "../../engine/run/focus.ts";
import { reasonToSkip } from "../../engine/run/needs.ts";
import { loadTests } from "../../engine/run/scenarios.ts";
import { select } from "../../engine/run/selection.ts";
import { scenarios } from "../../lib/settings/index.ts";
import { ConsoleOutput } from "../console.ts";
import { type Flags, scenariosIn, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { resolveStack } from "../prepare.ts";

/** Prints the tests that `rig run` would choose with these flags, and starts no stack. */
export async function list(names: string[], flags: Flags): Promise<void> {
  const given = names.length > 0 ? { ...flags, tests: scenariosIn(names) } : flags;
  const { settings, slots } = await resolveStack(stackName(flags.stack), given);
  const { subject } = slots.provider;
  const output = new ConsoleOutput();
  const selection = await select(settings, subject, output, interruption);
  const tests = focusedOn(await loadTests(selection, settings), settings.focus);
  for (const scenario of selection.scenarios) {
    output.notice(`\n${scenario}`);
    for (const test of tests.filter((each) => each.scenario === scenario)) {
      const { name, job } = test;
      const skip = reasonToSkip(test, { selection, stack: { subject, settings } })?.reason;
      const time = job ? `${Math.ceil(job.seconds)} s` : "-";
      output.notice(
        `${time.padStart(8)}  ${name}${skip ? `\n${" ".repeat(10)}Skipped: ${skip}` : ""}`,
      );
    }
  }
  const others = scenarios.filter((name) => !selection.scenarios.includes(name));
  if (others.length > 0) output.notice(`\nOther scenarios: ${others.join(", ")}`);
}
