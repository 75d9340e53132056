import { randomBytes } from "node:crypto";
import { badInput, messageOf, RigError } from "../../lib/errors.ts";
import { hasStage } from "../../lib/settings/index.ts";
import { secondsSince } from "../../lib/wait.ts";
import { type Flags, stackName } from "../flags.ts";
import { openStack, plan, prepareUpdate } from "../prepare.ts";
import { StackState } from "../pulumi/backend.ts";
import { exitCodeOf } from "../report/report.ts";
import { update } from "../update.ts";

export async function run(flags: Flags): Promise<number> {
  const name = stackName(flags.stack ?? freshName());
  const state = new StackState(name);
  await state.recover();
  if (state.hasResources()) {
    throw badInput(
      `Stack ${name} is up, and \`rig run\` needs a fresh one. Destroy it, or choose another --stack.`,
    );
  }
  const isOurs = !state.exists();
  const planned = await plan(name, { ...flags, until: "tests" }, true);
  if (!hasStage(planned.settings)) {
    throw badInput(
      "An external provider needs a stack that stays up. Use `rig up`, start the provider, then `rig test`.",
    );
  }
  await prepareUpdate(planned);
  const unmark = flags.keep ? undefined : state.markThrowaway();
  const stack = await openStack(planned);

  const report = await update(stack, planned);
  if (!report) throw new RigError("The update ended without running the tests.");
  if (flags.keep) {
    console.log(
      `Kept. Inspect it with \`rig env --stack ${name}\`; end it with \`rig destroy --stack ${name} --remove\`.`,
    );
  } else {
    const start = Date.now();
    try {
      console.log(`Destroying stack ${name}`);
      await stack.destroy("none");
      if (isOurs) state.forget();
      unmark?.();
      report.timings.destroySeconds = secondsSince(start);
    } catch (error) {
      report.verdict = "error";
      report.error = [report.error, `Could not destroy ${name}: ${messageOf(error)}`]
        .filter(Boolean)
        .join("\n");
    }
    planned.out.write(report);
  }
  planned.out.announce(report);
  return exitCodeOf(report.verdict);
}

function freshName(): string {
  const time = new Date().toISOString().replace(/\D/g, "");
  return `run-${time.slice(0, 8)}-${time.slice(8, 14)}-${randomBytes(2).toString("hex")}`;
}
