import { messageOf } from "../../lib/errors.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { suiteVersion } from "../../lib/toolchain/suite.ts";
import { evidenceFolder, type Reruns } from "../record/record.ts";
import { ComparedProvider, type RunWithWorkers } from "./compared-provider.ts";
import { controlFor } from "./control.ts";
import { silent } from "./progress.ts";
import type { Test } from "./scenarios.ts";
import { canBeCopied } from "./workers.ts";

/** Runs tests on the provider and on the control in turn, for as long as `choose` asks for any. */
export async function rerunBesideControl(
  subject: Subject,
  choose: (soFar: Reruns) => Test[],
  run: RunWithWorkers,
): Promise<{ reruns: Reruns; differences: string[] } | undefined> {
  const { stack, workers, signal, progress } = run;
  const suite = stack.settings.coreDir ?? suiteVersion(stack.settings, subject);
  const reruns: Reruns = { rounds: 0, provider: [], control: [], suite };
  if (choose(reruns).length === 0) return undefined;

  const control = await controlFor(subject, run);
  const rerun = (folder: string): RunWithWorkers => ({
    ...run,
    progress: silent,
    evidence: { root: stack.folder, path: `${evidenceFolder}/${folder}` },
  });
  const sides = {
    provider: new ComparedProvider(rerun("rerun"), () =>
      canBeCopied(stack) ? workers.startFresh(signal) : Promise.resolve(stack),
    ),
    control: new ComparedProvider({ ...rerun("control"), selection: control.selection }, () =>
      workers.startWith("control", control.settings, control.provider, signal),
    ),
  };
  try {
    await sides.control.prepare();
    for (let chosen; (chosen = choose(reruns)).length > 0;) {
      const round = ++reruns.rounds;
      progress.notice(
        `Blame, round ${round}: ${chosen.length} test(s) on the provider, then on the control`,
      );
      for (const side of ["provider", "control"] as const) {
        const { tests, errors } = await sides[side].runRound(chosen, round);
        // What ended a round may have caused its failures.
        if (errors.length === 0) reruns[side].push(...tests);
      }
    }
  } catch (error) {
    signal.throwIfAborted();
    reruns.trouble = messageOf(error);
  }
  return { reruns, differences: control.differences };
}
