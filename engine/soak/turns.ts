// Shares the stacks among the findings that are being shrunk.
import { secondsSince } from "../../lib/wait.ts";
import type { StepList } from "../steps/list/schema.ts";
import type { Shrinker, Trial } from "./shrink.ts";

export interface Shrinking {
  shrinker: Shrinker;
  /** For how long it had a replay running, apart from those that only measure. */
  seconds: number;
}

export interface Replays<T> {
  /** Whether the finding's cause came again. Undefined if the list could not be run. */
  replay: (list: StepList, finding: T) => Promise<boolean | undefined>;
  atOnce: number;
  mayCut: () => boolean;
}

/** More cuts of one list than this are mostly wasted, as the first that holds changes the list. */
const usefulCutsAtOnce = 3;

/** Cuts come before measures. The shortest findings are cut first, so that a tight budget still finishes some. */
export async function shrinkInTurn<T extends Shrinking>(
  findings: T[],
  { replay, atOnce, mayCut }: Replays<T>,
): Promise<void> {
  const turns = findings
    .toSorted((a, b) => a.shrinker.best.steps.length - b.shrinker.best.steps.length)
    .map((finding) => ({ finding, running: 0, cutting: 0, cuttingSince: 0 }));
  type Turn = (typeof turns)[number];
  const running = new Set<Promise<void>>();

  async function play(turn: Turn, { list, isMeasure, end }: Trial): Promise<void> {
    turn.running++;
    if (!isMeasure && turn.cutting++ === 0) turn.cuttingSince = Date.now();
    end(await replay(list, turn.finding));
    turn.running--;
    if (!isMeasure && --turn.cutting === 0) turn.finding.seconds += secondsSince(turn.cuttingSince);
  }

  function beginNext(): boolean {
    const cutsGoOn = mayCut();
    const urgent = turns.filter(
      ({ finding, cutting }) => cutsGoOn && !finding.shrinker.isDone && cutting < usefulCutsAtOnce,
    );
    for (const turn of [...urgent, ...turns.toSorted((a, b) => a.running - b.running)]) {
      const trial = turn.finding.shrinker.next(cutsGoOn);
      if (!trial) continue;
      const playing = play(turn, trial).finally(() => running.delete(playing));
      running.add(playing);
      return true;
    }
    return false;
  }

  for (;;) {
    if (running.size < atOnce && beginNext()) continue;
    if (running.size === 0) return;
    await Promise.race(running);
  }
}
