// Cuts a failing list of steps down. A replay is slow and need not end alike twice, so each cut is tried once.
import { stepsText } from "../steps/list/file.ts";
import { faultsAfter, isInOrder } from "../steps/list/order.ts";
import { isAction, type Step, type StepKind, type StepList } from "../steps/list/schema.ts";
import { forcingsOf } from "./forcings.ts";

/** Whether the same cause came again. Undefined if the list could not be run. */
export type Replay = (list: StepList) => Promise<boolean | undefined>;

/** What a shorter list leaves out. */
type Cut = (Step | "maxSize")[];

/** The steps that a failing case took. Those that had no effect are `idle`, and are cut first. */
export interface FailedCase {
  list: StepList;
  idle?: Step[];
}

const mostCasesTried = 12;
const replaysWanted = 10;
/** A list that passes more often than this gives way to a longer one. */
const mostMisses = 2;

export class Shrinker {
  /** Whether every cut has been tried. */
  isDone = false;
  private readonly cases: FailedCase[];
  /** The case that it began with, and then each list that took its place. */
  private accepted: StepList[];
  private readonly results = new Map<string, boolean[]>();
  private isStopped = false;

  /** The cases have all failed with one cause. */
  constructor(cases: FailedCase[]) {
    this.cases = [...new Map(cases.map((each) => [stepsText(each.list), each])).values()]
      .sort((a, b) => a.list.steps.length - b.list.steps.length)
      .slice(0, mostCasesTried);
    this.accepted = this.cases.slice(0, 1).map(({ list }) => list);
  }

  /** The latest accepted list that fails reliably, or else the latest. */
  get best(): StepList {
    return this.accepted.findLast((list) => this.isReliable(list)) ?? this.latest;
  }

  /** How each replay of the best list ended. */
  get replays(): boolean[] {
    return this.resultsOf(this.best);
  }

  /** `width` says how many lists to try side by side. */
  async shrink(replay: Replay, width: () => number): Promise<void> {
    // Many cases meet a race by chance, and a few force it.
    const found = await this.firstThatRecurs(
      this.cases.length > 1 ? this.cases : [],
      replay,
      width,
    );
    const start = (found ?? this.cases[0]) as FailedCase;
    this.accepted = [start.list];
    await this.cutDown(replay, width, start.idle);
  }

  /** If no accepted list fails reliably, looks for a fault that forces the failure. True if it finds one. */
  async force(
    replay: Replay,
    width: () => number,
    leftOut: readonly StepKind[] = [],
  ): Promise<boolean> {
    await this.replayBest(replay, width, () => this.isReliable(this.best));
    if (this.isReliable(this.best)) return false;
    const forcings = forcingsOf(this.latest, leftOut).map((list) => ({ list }));
    const found = await this.firstThatRecurs(forcings, replay, width);
    if (!found) return false;
    this.accepted.push(found.list);
    await this.cutDown(replay, width);
    return true;
  }

  /** Replays the best list until it is known how often it fails. */
  async measure(replay: Replay, width: () => number): Promise<void> {
    this.isStopped = false;
    await this.replayBest(replay, width, () => true);
  }

  private get latest(): StepList {
    return this.accepted.at(-1) as StepList;
  }

  private isReliable(list: StepList): boolean {
    return this.resultsOf(list).filter((hasFailed) => !hasFailed).length <= mostMisses;
  }

  private async cutDown(replay: Replay, width: () => number, idle: Step[] = []): Promise<void> {
    const cuts = [idle, ...cutsOf(this.latest)];
    while (cuts.length > 0 && !this.isStopped) {
      const batch = new Map<string, { cut: Cut; list: StepList }>();
      for (let cut; batch.size < width() && (cut = cuts.shift());) {
        const list = without(this.latest, cut);
        if (list) batch.set(stepsText(list), { cut, list });
      }
      const [shortest, ...others] = await this.thoseThatRecur([...batch.values()], replay);
      if (shortest) this.accepted.push(shortest.list);
      // Each of these was accepted by itself, which does not show that they go together.
      const more = others.map(({ cut }) => cut);
      cuts.unshift(...(more.length > 1 ? [more.flat()] : []), ...more);
    }
    this.isDone = !this.isStopped;
  }

  private async replayBest(
    replay: Replay,
    width: () => number,
    goesOn: () => boolean,
  ): Promise<void> {
    while (this.replays.length < replaysWanted && !this.isStopped && goesOn()) {
      const length = Math.min(width(), replaysWanted - this.replays.length);
      await Promise.all(Array.from({ length }, () => this.replayOnce(this.best, replay)));
    }
  }

  private async firstThatRecurs(
    cases: FailedCase[],
    replay: Replay,
    width: () => number,
  ): Promise<FailedCase | undefined> {
    const untried = [...cases];
    while (untried.length > 0 && !this.isStopped) {
      const [found] = await this.thoseThatRecur(untried.splice(0, width()), replay);
      if (found) return found;
    }
    return undefined;
  }

  /** Those in which the cause comes twice in a row, the shortest first. */
  private async thoseThatRecur<T extends { list: StepList }>(
    tried: T[],
    replay: Replay,
  ): Promise<T[]> {
    const recurs = async ({ list }: T): Promise<boolean> => {
      const results = this.resultsOf(list);
      while (results.length < 2 && results.every(Boolean) && !this.isStopped)
        await this.replayOnce(list, replay);
      return results.length >= 2 && results.every(Boolean);
    };
    const verdicts = await Promise.all(tried.map(recurs));
    return tried
      .filter((_, index) => verdicts[index])
      .sort((a, b) => a.list.steps.length - b.list.steps.length);
  }

  private async replayOnce(list: StepList, replay: Replay): Promise<void> {
    const result = await replay(list);
    if (result === undefined) this.isStopped = true;
    else this.resultsOf(list).push(result);
  }

  private resultsOf(list: StepList): boolean[] {
    const key = stepsText(list);
    const results = this.results.get(key) ?? [];
    this.results.set(key, results);
    return results;
  }
}

/** The second half, each kind of step, each action with its wait, and then each step, the last first. */
function cutsOf({ steps }: StepList): Cut[] {
  const kinds = new Set(steps.map(({ kind }) => kind).toReversed());
  const ofKinds = [...kinds].map((kind) => steps.filter((step) => step.kind === kind));
  const moves = steps.flatMap((step, index) => {
    const next = steps[index + 1];
    return next?.kind === "allow" && isAction(step) ? [[step, next]] : [];
  });
  return [
    steps.slice(Math.ceil(steps.length / 2)),
    ...ofKinds.filter(({ length }) => length > 1),
    ...moves.toReversed(),
    ...steps.map((step) => [step]).toReversed(),
    ["maxSize"],
  ];
}

/** A fault's end goes with it. Nothing if the cut changes nothing, or leaves no list that could fail. */
function without({ maxSize, steps: all }: StepList, cut: Cut): StepList | undefined {
  const steps: Step[] = [];
  for (const step of all)
    if (!cut.includes(step) && (step.kind !== "end" || faultsAfter(steps).includes(step.fault)))
      steps.push(step);
  const list = { maxSize: cut.includes("maxSize") ? undefined : maxSize, steps };
  const isShorter = steps.length < all.length || list.maxSize !== maxSize;
  const asksForMachines = steps.some(
    (step) => step.kind === "createNodeClaim" || "replicas" in step,
  );
  return isShorter && asksForMachines && isInOrder(steps) ? list : undefined;
}
