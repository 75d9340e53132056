import { exitCodes } from "../../lib/errors.ts";
import { StackFolder } from "../../lib/paths.ts";
import { externalProvider } from "../../lib/settings/index.ts";
import { type Flags, stackName } from "../flags.ts";
import { openStack, plan, prepareUpdate } from "../prepare.ts";
import { exitCodeOf } from "../report/report.ts";
import { update } from "../update.ts";

export async function up(flags: Flags): Promise<number> {
  const planned = await plan(stackName(flags.stack), flags, true);
  await prepareUpdate(planned);
  const report = await update(await openStack(planned), planned);
  if (!report) {
    const { until, provider } = planned.settings;
    console.log(
      provider === externalProvider && until !== "platform"
        ? `Stack ${planned.name} is up. Start your provider with the variables in ${StackFolder.of(planned.name).providerEnv}, then run \`rig test\`.`
        : `Stack ${planned.name} is up (until: ${until}).`,
    );
    return exitCodes.ok;
  }
  planned.out.announce(report);
  return exitCodeOf(report.verdict);
}
