import { freemem, totalmem } from "node:os";
import { sum } from "../../lib/host/usage.ts";
import { maxParallel } from "../../lib/settings/index.ts";
import { factsOfSpec } from "../suite/spec-facts.ts";

/** A test as the scheduler sees it: how long it takes, and what must not run beside it. */
export interface Job {
  seconds: number;
  /** Two jobs of one lane never run together. The `heavy` ones fill the cores. */
  lane?: "heavy" | `port ${number}` | "scenario";
  /** It has a deadline of a few seconds, which a heavy job would make it miss. */
  isTimingSensitive?: boolean;
  /** It runs only a few processes at a time, so a timing-sensitive job beside it keeps its deadline. */
  isLowCpu?: boolean;
  /** It tells the most for its time, so it goes before the others. */
  isUrgent?: boolean;
}

export const startingAStack: Job = { seconds: 25, lane: "heavy" };
export const cloningAStack: Job = { seconds: 6, lane: "heavy", isLowCpu: true };

export function jobOf(spec: string, suite: string): Job {
  const {
    estimate = 60,
    seconds = estimate,
    fillsCores,
    bindsPort,
    isTimingSensitive,
  } = factsOfSpec(spec);
  if (suite !== "regression" || fillsCores) return { seconds, lane: "heavy" };
  if (bindsPort) return { seconds, lane: `port ${bindsPort}` };
  return { seconds, isTimingSensitive: Boolean(isTimingSensitive) };
}

export function mayStart(job: Job, running: readonly Job[]): boolean {
  const disturbs = (one: Job, other: Job): boolean =>
    one.lane === "heavy" && !one.isLowCpu && Boolean(other.isTimingSensitive);
  return !running.some(
    (other) =>
      (job.lane && job.lane === other.lane) || disturbs(job, other) || disturbs(other, job),
  );
}

function total(jobs: readonly Job[]): number {
  return sum(jobs.map(({ seconds }) => seconds));
}

/** A job's time, with that of the jobs that cannot run beside it. */
function span(job: Job, all: readonly Job[]): number {
  const totalOf = (lane: Job["lane"]): number => total(all.filter((each) => each.lane === lane));
  if (job.isTimingSensitive) return job.seconds + totalOf("heavy");
  if (job.lane !== "heavy") return job.lane ? totalOf(job.lane) : job.seconds;
  return (
    totalOf("heavy") +
    Math.max(0, ...all.map((each) => (each.isTimingSensitive ? each.seconds : 0)))
  );
}

/** The job to start now: of those that may, the quickest urgent one, or the one that would otherwise end the run last. */
export function nextJob<T extends Job>(
  waiting: readonly T[],
  running: readonly Job[],
): T | undefined {
  const free = waiting.filter((job) => mayStart(job, running));
  const urgent = free.filter(({ isUrgent }) => isUrgent);
  // With none but urgent ones, the longest would be left to run alone at the end.
  if (urgent.length > 0 && waiting.some(({ isUrgent }) => !isUrgent))
    return urgent.toSorted((a, b) => a.seconds - b.seconds)[0];
  return free
    .map((job) => ({ job, span: span(job, waiting) }))
    .sort((a, b) => b.span - a.span || b.job.seconds - a.job.seconds)[0]?.job;
}

const bytesPerStack = 1.5 * 2 ** 30;
// For less work than this, starting a stack takes more time than it saves.
const leastSecondsPerStack = 60;

function freeMemory(): number {
  // macOS counts its file cache as used.
  const free = process.platform === "linux" ? freemem() : totalmem() / 2;
  return Math.min(free, (process.constrainedMemory() || Infinity) - bytesPerStack);
}

/** As many stacks as could shorten the run, and as the memory holds. The CPUs may allow fewer. */
export function mostUsefulStacks(jobs: readonly Job[], freeBytes = freeMemory()): number {
  const longest = Math.max(...jobs.map((job) => span(job, jobs)));
  const useful = Math.ceil(total(jobs) / Math.max(longest, leastSecondsPerStack));
  return Math.max(1, Math.min(useful, Math.floor(freeBytes / bytesPerStack), maxParallel));
}

/** Gives each spec, longest first, to the shard with the least work. Every machine gets the same result. */
export function shardsOf(specs: readonly string[], count: number, suite: string): string[][] {
  const shards = Array.from({ length: count }, () => ({ specs: [] as string[], seconds: 0 }));
  const jobs = specs.toSorted().map((spec) => ({ spec, ...jobOf(spec, suite) }));
  for (const { spec, seconds } of jobs.sort((a, b) => b.seconds - a.seconds)) {
    const lightest = shards.reduce((least, each) => (each.seconds < least.seconds ? each : least));
    lightest.specs.push(spec);
    lightest.seconds += Math.max(1, seconds);
  }
  return shards.map((shard) => shard.specs);
}
