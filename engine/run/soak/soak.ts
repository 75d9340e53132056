// The scenario soak: a search, and then the shrinking of what it found. See docs/soak.md.
import pLimit from "p-limit";
import { messageOf } from "../../../lib/errors.ts";
import { secondsSince } from "../../../lib/wait.ts";
import { evidenceFolder, hasEndedEarly, type Recording } from "../../record/record.ts";
import { type Replay, Shrinker } from "../../soak/shrink.ts";
import { stepsText } from "../../steps/list/file.ts";
import { fewestStacks } from "../headroom.ts";
import type { Test } from "../scenarios.ts";
import { stepsTest } from "../steps-test.ts";
import { dropEvidence, leftOutOn, runnerFor, type SoakRun, withStatus } from "./run.ts";
import { type Finding, Search } from "./search.ts";

interface Shrinking extends Finding {
  shrinker: Shrinker;
  seconds: number;
}

/** The rest of the time is for measuring how often each result reproduces. */
const shareForCuts = 0.75;
const leastDefaultMinutes = 5;
/** A replay that fails spends most of its time in a wait. */
const mostReplaysAtOnce = 2 * fewestStacks;
/** If more were cut side by side, the time could end with none of them done. */
const mostCutAtOnce = Math.ceil(fewestStacks / 2);

/** Returns its recording, and the cases that failed, as tests that can run again. */
export async function soak(
  test: Test,
  run: SoakRun,
): Promise<{ recording: Recording; cases: Test[] }> {
  const search = new Search(test, run);
  await search.search();
  const { recording } = search;
  const findings = search.findings.map((finding): Shrinking => ({
    ...finding,
    shrinker: new Shrinker(finding.cases),
    seconds: 0,
  }));
  const ofProvider = findings.filter(({ fault }) => fault === "provider");
  if (ofProvider.length > 0 && !hasEndedEarly(recording) && !run.signal.aborted)
    await shrinkAll(ofProvider, run).catch((error: unknown) =>
      run.progress.notice(`Warning: the shrinking ended early. ${messageOf(error)}`),
    );
  for (const finding of findings) save(finding, recording, run);
  return { recording, cases: findings.map((finding) => finding.test) };
}

async function shrinkAll(findings: Shrinking[], run: SoakRun): Promise<void> {
  const { stack, workers, signal, progress } = run;
  const { soakMinutes, shrinkMinutes = Math.max(leastDefaultMinutes, 2 * soakMinutes) } =
    stack.settings;
  progress.notice(`Shrinking ${findings.length} finding(s), for up to ${shrinkMinutes} min`);
  const start = Date.now();
  const [lastCut, deadline] = [shareForCuts, 1].map(
    (share) => start + share * shrinkMinutes * 60_000,
  ) as [number, number];
  const runner = runnerFor(run, {
    stack: workers.canClone ? await workers.startWorker(signal) : stack,
    evidence: { root: stack.folder, path: evidenceFolder },
    // The finding has had all of --leak-timeout.
    stakeOf: () => "already-red",
  });
  runner.providerHasWorked = true;

  let replays = 0;
  const replayOf =
    ({ kind, test }: Finding, latestStart: number): Replay =>
    async (list) => {
      const replay = { ...test, ...stepsTest(`replay ${++replays}`, list), latestStart };
      const record = await runner.runOne(replay);
      dropEvidence(run, record);
      if (record.ending !== "ran") return undefined;
      return run.sightingsIn(record).some((each) => each.kind === kind);
    };
  // The findings share the stacks, so each goes faster as others end.
  let open = findings.length;
  const shareOf = (among: number): number =>
    Math.max(1, Math.floor(Math.min(runner.stacks, mostReplaysAtOnce) / among));
  const cutting = (): number => shareOf(Math.min(open, mostCutAtOnce));
  const measuring = (): number => shareOf(open);

  const inTurn = pLimit(mostCutAtOnce);
  const cuts = findings
    .toSorted((a, b) => a.shrinker.best.steps.length - b.shrinker.best.steps.length)
    .map((finding) =>
      inTurn(async () => {
        const began = Date.now();
        await finding.shrinker.shrink(replayOf(finding, lastCut), cutting);
        finding.seconds = secondsSince(began);
        return finding;
      }),
    );
  const noneWaits = inTurn(() => undefined);
  const finish = async (cut: Promise<Shrinking>): Promise<void> => {
    const [finding] = await Promise.all([cut, noneWaits]);
    const began = Date.now();
    if (await finding.shrinker.force(replayOf(finding, lastCut), measuring, leftOutOn(stack)))
      finding.seconds += secondsSince(began);
    await finding.shrinker.measure(replayOf(finding, deadline), measuring);
    open--;
  };
  const status = (timeLeft: string): string =>
    `Shrinking: down to ${findings.map(({ shrinker }) => shrinker.best.steps.length).join(", ")} step(s), ${timeLeft}`;
  await withStatus(run, status, deadline, Promise.all(cuts.map(finish))).finally(() =>
    runner.close(),
  );
}

function save(finding: Shrinking, { tests }: Recording, run: SoakRun): void {
  const { kind, index, list, shrinker, seconds } = finding;
  const { best, replays, isDone: isComplete } = shrinker;
  const reproduced = replays.filter(Boolean).length;
  const how =
    replays.length > 0
      ? `It failed so in ${reproduced} of ${replays.length} replays.`
      : "It was not replayed.";
  const text = stepsText(best, `no ${kind}`);
  const file = run.saveFile(
    `${kind.replace(/[^\w-]+/g, "-").slice(0, 100)}.steps.yaml`,
    `# The soak found ${kind} with seed ${run.selection.seed}. ${how}\n${text}`,
  );
  const sizes = { steps: best.steps.length, originalSteps: list.steps.length };
  const shrunk = {
    failure: kind,
    file,
    text,
    ...sizes,
    reproduced,
    replays: replays.length,
    seconds,
    isComplete,
  };
  const record = tests[index];
  if (record) tests[index] = { ...record, shrunk, reproduce: undefined };
}
