import { randomBytes } from "node:crypto";
import { withError } from "../../engine/judge/judge.ts";
import { exitCodeOf } from "../../engine/judge/verdict.ts";
import type { Report } from "../../engine/record/report.ts";
import { publish } from "../../engine/report/write.ts";
import { badInput, RigError } from "../../lib/errors.ts";
import { hasStage } from "../../lib/settings/index.ts";
import { secondsSince } from "../../lib/wait.ts";
import { ConsoleOutput } from "../console.ts";
import { type Flags, stackName } from "../flags.ts";
import { checkBeforeUpdate, resolveStack, type StackRequest } from "../prepare.ts";
import { StackState } from "../pulumi/backend.ts";
import { installPulumi } from "../pulumi/install.ts";
import { Stack } from "../pulumi/stack.ts";
import { handOver } from "../supervisor/reporting.ts";
import { destroyThrowaway } from "../throwaway.ts";
import { updateAndTest } from "../update.ts";

export async function run(flags: Flags): Promise<number> {
  const output = new ConsoleOutput(flags.verbose);
  const request = await resolveStack(
    stackName(flags.stack ?? freshName()),
    { ...flags, until: "tests" },
    true,
  );
  const { name, out } = request;
  const state = new StackState(name);
  const isOurs = !state.exists();
  const selection = await checkBeforeUpdate(request, output);
  await refuseUnlessFresh(request, state);

  let stack: Stack | undefined;
  let report: Report | undefined;
  try {
    if (!flags.keep) {
      handOver({ throwaway: { name, isOurs, programs: request.settings.programs } });
      state.markThrowaway();
    }
    report = await updateAndTest(request, selection, output, (opened) => (stack = opened));
    if (!report) throw new RigError("The update ended without running the tests.");
  } finally {
    const start = Date.now();
    const failure = flags.keep ? undefined : await destroyThrowaway(stack, state, isOurs, output);
    handOver({ throwaway: null });
    if (failure && !report) output.notice(failure.message);
    if (report && !flags.keep) {
      const timings = { ...report.timings, destroySeconds: secondsSince(start) };
      report = publish(out, failure ? withError(report, failure) : { ...report, timings });
    }
  }
  if (flags.keep && stack) {
    output.notice(
      `Kept. Inspect it with \`rig env --stack ${name}\`; end it with \`rig destroy --stack ${name} --remove\`.`,
    );
  }
  output.verdict(report, out.path);
  return exitCodeOf(report);
}

async function refuseUnlessFresh(
  { name, settings }: StackRequest,
  state: StackState,
): Promise<void> {
  if (!hasStage(settings)) {
    throw badInput(
      "An external provider needs a stack that stays up. Use `rig up`, start the provider, then `rig test`.",
    );
  }
  if (
    state.exists() &&
    (await new Stack(name, await installPulumi(settings.programs)).hasResources())
  ) {
    throw badInput(
      `Stack ${name} is up, and \`rig run\` needs a fresh one. Destroy it, or choose another --stack.`,
    );
  }
}

function freshName(): string {
  const time = new Date().toISOString().replace(/\D/g, "");
  return `run-${time.slice(0, 8)}-${time.slice(8, 14)}-${randomBytes(2).toString("hex")}`;
}
