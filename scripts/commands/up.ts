import { exitCodes } from "../../lib/errors.ts";
import { type Flags, stackName } from "../flags.ts";
import { openStack, plan, prepareUpdate } from "../prepare.ts";
import { exitCodeOf } from "../report/report.ts";
import { update } from "../update.ts";

export async function up(flags: Flags): Promise<number> {
  const planned = await plan(stackName(flags.stack), flags);
  await prepareUpdate(planned);
  const report = await update(await openStack(planned), planned);
  if (!report) {
    console.log(`Stack ${planned.name} is up (until: ${planned.settings.until}).`);
    return exitCodes.ok;
  }
  planned.out.announce(report);
  return exitCodeOf(report.verdict);
}
