// Cuts a failing list of steps down. A replay is slow and need not end alike twice, so each cut is tried once.
import { stepsText } from "../steps/list/file.ts";
import { faultsAfter, isInOrder } from "../steps/list/order.ts";
import { isAction, type Step, type StepList } from "../steps/list/schema.ts";

/** Whether the same cause came again. Undefined if the list could not be run. */
export type Replay = (list: StepList) => Promise<boolean | undefined>;

/** What a shorter list leaves out. */
type Cut = (Step | "maxSize")[];

export class Shrinker {
  /** The shortest list that has been accepted. */
  best: StepList;
  /** Whether every cut has been tried. */
  isDone = false;
  private readonly results = new Map<string, boolean[]>();
  private isStopped = false;

  /** `idle` are the steps that had no effect when it failed, which are cut first. */
  constructor(
    list: StepList,
    private readonly idle: Step[] = [],
  ) {
    this.best = list;
  }

  /** How each replay of the best list ended. */
  get replays(): boolean[] {
    return this.resultsOf(this.best);
  }

  /** `width` says how many lists to try side by side. */
  async shrink(replay: Replay, width: () => number): Promise<void> {
    const cuts = [this.idle, ...cutsOf(this.best)];
    while (cuts.length > 0 && !this.isStopped) {
      const batch = new Map<string, { cut: Cut; list: StepList }>();
      for (let cut; batch.size < width() && (cut = cuts.shift());) {
        const list = without(this.best, cut);
        if (list) batch.set(stepsText(list), { cut, list });
      }
      const tried = [...batch.values()];
      const verdicts = await Promise.all(tried.map(({ list }) => this.recurs(list, replay)));
      const [shortest, ...others] = tried
        .filter((_, index) => verdicts[index])
        .sort((a, b) => a.list.steps.length - b.list.steps.length);
      this.best = shortest?.list ?? this.best;
      // Each of these was accepted by itself, which does not show that they go together.
      const more = others.map(({ cut }) => cut);
      cuts.unshift(...(more.length > 1 ? [more.flat()] : []), ...more);
    }
    this.isDone = !this.isStopped;
  }

  replayBest(replay: Replay): Promise<void> {
    return this.replayOnce(this.best, replay);
  }

  /** The cause must come in the first replay, and again in one of the next two. */
  private async recurs(list: StepList, replay: Replay): Promise<boolean> {
    const results = this.resultsOf(list);
    const isAccepted = (): boolean => results.filter(Boolean).length >= 2;
    while (!isAccepted() && results[0] !== false && results.length < 3 && !this.isStopped)
      await this.replayOnce(list, replay);
    return isAccepted();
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
