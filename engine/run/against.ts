import { messageOf, RigError } from "../../lib/errors.ts";
import type { ProviderSlot } from "../../lib/slots/provider.ts";
import { evidenceFolder, joined, type Recording } from "../record/record.ts";
import { ComparedProvider, type RunWithWorkers } from "./compared-provider.ts";
import { silent } from "./progress.ts";
import type { Test } from "./scenarios.ts";

/** Fewer would give no spread. */
const defaultRounds = 3;

/** Runs the tests on the stack's provider and on a second one, in turn. Returns what each left. */
export async function runAgainst(
  tests: Test[],
  other: ProviderSlot,
  run: RunWithWorkers,
): Promise<Record<"ours" | "theirs", Recording>> {
  const { stack, workers, signal, progress, onResult } = run;
  const rounds = stack.settings.repeat > 1 ? stack.settings.repeat : defaultRounds;
  const [ours, theirs]: [Recording[], Recording[]] = [[], []];
  const own = new ComparedProvider(run, () => workers.startWorker(signal), stack);
  const second = new ComparedProvider(
    {
      ...run,
      evidence: { root: stack.folder, path: `${evidenceFolder}/against` },
      onResult: undefined,
      onViolation: undefined,
      stakeOf: undefined,
    },
    () =>
      workers.startWith("against", stack.settings, other, signal).catch((error: unknown) => {
        // It is not the provider under test, so its failure is no verdict on that.
        throw new RigError(`against: ${other.subject.name} did not start. ${messageOf(error)}`);
      }),
  );
  await second.prepare();
  for (let round = 1; round <= rounds; round++) {
    progress.notice(`Round ${round} of ${rounds}: ${stack.subject?.name}`);
    const before = joined(ours).tests.length;
    ours.push(
      await own.runRound(tests, round, {
        onResult: (soFar, index) => onResult?.(joined([...ours, soFar]), before + index),
      }),
    );
    progress.notice(`Round ${round} of ${rounds}: ${other.subject.name}, for comparison`);
    theirs.push(await second.runRound(tests, round, { progress: silent }));
  }
  return { ours: joined(ours), theirs: joined(theirs) };
}
