import { exitCodeOf } from "../../engine/judge/verdict.ts";
import { exitCodes } from "../../lib/errors.ts";
import { StackFolder } from "../../lib/paths.ts";
import { externalProvider, hasStage } from "../../lib/settings/index.ts";
import { ConsoleOutput } from "../console.ts";
import { type Flags, stackName } from "../flags.ts";
import { checkBeforeUpdate, resolveStack } from "../prepare.ts";
import { updateAndTest } from "../update.ts";

export async function up(flags: Flags): Promise<number> {
  const output = new ConsoleOutput(flags.verbose);
  const request = await resolveStack(stackName(flags.stack), flags, true);
  const report = await updateAndTest(request, await checkBeforeUpdate(request, output), output);
  if (report) {
    output.verdict(report, request.out.path);
    return exitCodeOf(report);
  }
  const { name, settings } = request;
  const { until, provider } = settings;
  output.notice(
    hasStage(settings)
      ? "Nothing has changed since the tests passed. `rig test` runs them again."
      : provider === externalProvider && until !== "platform"
        ? `Start your provider with the variables in ${StackFolder.of(name).providerEnv}, then run \`rig test\`.`
        : `No test was run (until: ${until}).`,
  );
  return exitCodes.ok;
}
