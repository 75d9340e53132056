// The scenario soak: a search, and then the shrinking of what it found. See docs/soak.md.
import { messageOf } from "../../../lib/errors.ts";
import { evidenceFolder, hasEndedEarly, type Recording } from "../../record/record.ts";
import { Shrinker } from "../../soak/shrink.ts";
import { shrinkInTurn, type Shrinking } from "../../soak/turns.ts";
import { stepsText } from "../../steps/list/file.ts";
import { fewestStacks } from "../headroom.ts";
import type { Test } from "../scenarios.ts";
import { stepsTest } from "../steps-test.ts";
import { dropEvidence, leftOutOn, runnerFor, type SoakRun, withStatus } from "./run.ts";
import { type Finding, Search } from "./search.ts";

type Shrinkable = Finding & Shrinking;

/** The rest of the time is for measuring how often each result reproduces. */
const shareForCuts = 0.75;
const leastDefaultMinutes = 5;
/** A replay that fails spends most of its time in a wait. */
const mostReplaysAtOnce = 2 * fewestStacks;

/** Returns its recording, and the cases that failed, as tests that can run again. */
export async function soak(
  test: Test,
  run: SoakRun,
): Promise<{ recording: Recording; cases: Test[] }> {
  const search = new Search(test, run);
  await search.search();
  const { recording } = search;
  const findings = search.findings.map((finding): Shrinkable => ({
    ...finding,
    shrinker: new Shrinker(finding.cases, leftOutOn(run.stack)),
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

async function shrinkAll(findings: Shrinkable[], run: SoakRun): Promise<void> {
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
  const shrinking = shrinkInTurn(findings, {
    async replay(list, { kind, test }) {
      const replay = { ...test, ...stepsTest(`replay ${++replays}`, list), latestStart: deadline };
      const record = await runner.runOne(replay);
      dropEvidence(run, record);
      if (record.ending !== "ran") return undefined;
      return run.sightingsIn(record).some((each) => each.kind === kind);
    },
    atOnce: Math.min(runner.stacks, mostReplaysAtOnce),
    mayCut: () => Date.now() < lastCut,
  });
  const status = (timeLeft: string): string =>
    `Shrinking: down to ${findings.map(({ shrinker }) => shrinker.best.steps.length).join(", ")} step(s), ${timeLeft}`;
  await withStatus(run, status, deadline, shrinking).finally(() => runner.close());
}

function save(finding: Shrinkable, { tests }: Recording, run: SoakRun): void {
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
    seconds: Math.round(seconds),
    isComplete,
  };
  const record = tests[index];
  if (record) tests[index] = { ...record, shrunk, reproduce: undefined };
}
