// Chooses which list to replay next for one finding. A replay is slow, so no choice waits for another to end.
import { stepsText } from "../steps/list/file.ts";
import type { Step, StepKind, StepList } from "../steps/list/schema.ts";
import { type Cut, cutsOf, without } from "./cuts.ts";
import { forcingsOf } from "./forcings.ts";

/** The steps that a failing case took. Those that had no effect are `idle`, and are cut first. */
export interface FailedCase {
  list: StepList;
  idle?: Step[];
}

/** One replay that has been handed out. */
export interface Trial {
  list: StepList;
  /** It only counts how often the best list fails. */
  isMeasure: boolean;
  /** Takes whether the same cause came again, or nothing if the list could not be run. */
  end: (hasFailed: boolean | undefined) => void;
}

/** A list, and how its replays have ended. */
interface Candidate {
  list: StepList;
  /** The cuts that have not yet lost the failure. It shares them with the list that it was cut from. */
  cuts: Set<Cut>;
  results: boolean[];
  running: number;
}

const mostCasesTried = 12;
const replaysToAccept = 2;
const replaysWanted = 10;
/** A list that passes more often than this gives way to a longer one. */
const mostMisses = 2;

export class Shrinker {
  private readonly cases: Candidate[];
  private forcings?: Candidate[];
  private readonly candidates = new Map<string, Candidate>();
  private readonly cutsRunning = new Set<Cut>();
  private isStopped = false;

  /** The cases have all failed with one cause. `leftOut` are the steps that the stack cannot take. */
  constructor(
    cases: FailedCase[],
    private readonly leftOut: readonly StepKind[] = [],
  ) {
    const shortestFirst = cases.toSorted((a, b) => sizeOf(a) - sizeOf(b));
    const distinct = new Set(shortestFirst.map((each) => this.startFrom(each)));
    this.cases = [...distinct].slice(0, mostCasesTried);
  }

  /** The shortest accepted list that fails reliably, or else the shortest accepted one, or else the shortest case. */
  get best(): StepList {
    return this.result.list;
  }

  /** How each replay of the best list ended. */
  get replays(): boolean[] {
    return this.result.results;
  }

  /** Whether nothing is left to try that could give a better list. */
  get isDone(): boolean {
    const { base } = this;
    if (!base) return this.starts.every(({ results }) => results.length > 0);
    return isAccepted(base) && this.cutsLeftOf(base).length === 0;
  }

  /** Nothing if it has ended, or must wait for a trial to end. Without `mayCut` it begins no new list. */
  next(mayCut: boolean): Trial | undefined {
    if (this.isStopped) return undefined;
    const { base, result } = this;
    if (base && begun(base) < replaysToAccept) return this.trialOf(base, false);
    if (mayCut && !this.isDone) return base ? this.nextCutOf(base) : this.nextStart();
    return begun(result) < replaysWanted ? this.trialOf(result, true) : undefined;
  }

  /** The shortest list that has failed, and is not ruled out. Cutting it need not wait until it is accepted. */
  private get base(): Candidate | undefined {
    return this.shortest((each) => each.results.length > 0 && !isRuledOut(each));
  }

  private get result(): Candidate {
    return (
      this.shortest((each) => isAccepted(each) && !isRuledOut(each)) ??
      this.shortest(isAccepted) ??
      (this.cases[0] as Candidate)
    );
  }

  /** Many cases meet a race by chance, and a few force it. If none does, one more fault may. */
  private get starts(): Candidate[] {
    if (this.cases.some(({ results }) => results.length === 0)) return this.cases;
    return (this.forcings ??= forcingsOf(this.best, this.leftOut).map((list) =>
      this.startFrom({ list }),
    ));
  }

  private nextStart(): Trial | undefined {
    const start = this.starts.find((each) => begun(each) === 0);
    return start && this.trialOf(start, false);
  }

  private nextCutOf(base: Candidate): Trial | undefined {
    const [cut, shorter] =
      this.cutsLeftOf(base).find(([cut, each]) => !this.cutsRunning.has(cut) && !each.running) ??
      [];
    if (!cut || !shorter) return undefined;
    this.cutsRunning.add(cut);
    return this.trialOf(shorter, false, (hasFailed) => {
      this.cutsRunning.delete(cut);
      // A list that needs these steps needs them once it is shorter, too.
      if (hasFailed === false) base.cuts.delete(cut);
    });
  }

  private cutsLeftOf({ list, cuts }: Candidate): [Cut, Candidate][] {
    return [...cuts].flatMap((cut): [Cut, Candidate][] => {
      const rest = without(list, cut);
      const shorter = rest && this.candidateOf(rest, cuts);
      return shorter?.results.length === 0 ? [[cut, shorter]] : [];
    });
  }

  private trialOf(candidate: Candidate, isMeasure: boolean, onEnd?: Trial["end"]): Trial {
    candidate.running++;
    const end: Trial["end"] = (hasFailed) => {
      candidate.running--;
      if (hasFailed === undefined) this.isStopped = true;
      else candidate.results.push(hasFailed);
      onEnd?.(hasFailed);
    };
    return { list: candidate.list, isMeasure, end };
  }

  private startFrom({ list, idle = [] }: FailedCase): Candidate {
    return this.candidateOf(list, new Set([idle, ...cutsOf(list)]));
  }

  private candidateOf(list: StepList, cuts: Set<Cut>): Candidate {
    const key = stepsText(list);
    const candidate = this.candidates.get(key) ?? { list, cuts, results: [], running: 0 };
    this.candidates.set(key, candidate);
    return candidate;
  }

  /** Of two that are as short, the one with more replays. */
  private shortest(fits: (candidate: Candidate) => boolean): Candidate | undefined {
    const fitting = [...this.candidates.values()].filter(fits);
    return fitting.sort((a, b) => sizeOf(a) - sizeOf(b) || begun(b) - begun(a))[0];
  }
}

/** A maximum size counts for less than a step. */
function sizeOf({ list }: { list: StepList }): number {
  return list.steps.length + (list.maxSize === undefined ? 0 : 0.5);
}

function begun({ results, running }: Candidate): number {
  return results.length + running;
}

function isAccepted({ results }: Candidate): boolean {
  return results.slice(0, replaysToAccept).filter(Boolean).length === replaysToAccept;
}

function isRuledOut({ results }: Candidate): boolean {
  const misses = results.filter((hasFailed) => !hasFailed).length;
  return results.slice(0, replaysToAccept).includes(false) || misses > mostMisses;
}
