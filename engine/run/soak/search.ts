import { secondsSince } from "../../../lib/wait.ts";
import type { Recording, Stake, TestRecord } from "../../record/record.ts";
import type { Sighting } from "../../record/soak.ts";
import { Coverage } from "../../soak/coverage.ts";
import { generateCase } from "../../soak/generate.ts";
import type { FailedCase } from "../../soak/shrink.ts";
import { stepsText } from "../../steps/list/file.ts";
import { type Effects, idleSteps } from "../../steps/list/effects.ts";
import type { StepList } from "../../steps/list/schema.ts";
import type { Runner } from "../runner.ts";
import type { Test } from "../scenarios.ts";
import { stepsTest } from "../steps-test.ts";
import { blankRecord } from "../test-watch.ts";
import { dropEvidence, leftOutOn, runnerFor, type SoakRun, withStatus } from "./run.ts";

/** The first case in which a kind of failure came, and that no known bug excuses. */
export interface Finding extends Sighting {
  /** The case's place in the recording. */
  index: number;
  test: Test;
  list: StepList;
  /** Every case in which it has come so far. */
  cases: FailedCase[];
}

/** Runs random cases until the time is up. Its recording has the search itself, and then the first case of each kind of failure. */
export class Search {
  readonly recording: Recording;
  readonly findings: Finding[] = [];
  private readonly runner: Runner;
  private readonly coverage = new Coverage();
  private readonly failures = new Map<string, FailedCase[]>();
  private readonly kept = new Set<string>();
  private readonly start = Date.now();
  private readonly deadline: number;
  private readonly counts = { begun: 0, cases: 0, passed: 0, withMachines: 0 };
  /** The case that could not run, and so ended the search early. */
  private obstacle?: TestRecord;

  constructor(
    private readonly test: Test,
    private readonly run: SoakRun,
  ) {
    this.runner = runnerFor(run, { stakeOf: (record) => this.stakeOf(record) });
    this.recording = { tests: [blankRecord(test)], errors: this.runner.errors };
    this.deadline = this.start + run.stack.settings.soakMinutes * 60_000;
  }

  async search(): Promise<void> {
    const { progress, selection, stack, onResult } = this.run;
    progress.planned(1);
    progress.notice(`Soak: seed ${selection.seed}, for ${stack.settings.soakMinutes} min`);
    const lanes = Array.from({ length: this.runner.stacks }, async () => {
      do await this.runCase(++this.counts.begun);
      while (Date.now() < this.deadline && !this.obstacle);
    });
    const status = (timeLeft: string): string =>
      `Soak: ${this.counts.cases} case(s), ${this.findings.length} finding(s), ${timeLeft}`;
    await withStatus(this.run, status, this.deadline, Promise.all(lanes)).finally(() =>
      this.runner.close(),
    );
    this.recording.tests[0] = this.ownRecord();
    onResult?.(this.recording, 0);
  }

  private async runCase(number: number): Promise<void> {
    const { selection, stack, progress, onResult, sightingsIn } = this.run;
    const { seed } = selection;
    const list = generateCase(seed, number, leftOutOn(stack));
    const effects: Effects = new Map();
    const { scenario } = this.test;
    const test = { ...stepsTest(`case ${number} of seed ${seed}`, list, effects), scenario };
    // However short the time, the first case runs.
    const latestStart = number > 1 ? this.deadline : undefined;
    const record = await this.runner.runOne({ ...test, latestStart });
    if (record.ending !== "ran") {
      if (Date.now() < this.deadline || number === 1) this.obstacle ??= record;
      return;
    }
    const sightings = sightingsIn(record);
    this.count(record, sightings.length === 0, effects);
    // A list that failed early never took its later steps.
    const steps = effects.size > 0 ? [...effects.keys()] : list.steps;
    for (const kind of new Set(sightings.map((each) => each.kind)))
      this.casesWith(kind).push({ list: { ...list, steps }, idle: idleSteps(effects) });
    const unseen = sightings.filter(({ kind }) => !this.kept.has(kind));
    const first = unseen.find(({ isExcused }) => !isExcused) ?? unseen[0];
    if (!first && !record.fatal) return dropEvidence(this.run, record);

    const kept = { ...record, seed, steps: stepsText(list), vacuous: undefined };
    const index = this.recording.tests.push(kept) - 1;
    if (first) this.kept.add(first.kind);
    if (first && !first.isExcused)
      this.findings.push({ ...first, index, test, list, cases: this.casesWith(first.kind) });
    progress.added();
    onResult?.(this.recording, index);
  }

  private count({ samples = [] }: TestRecord, hasPassed: boolean, effects: Effects): void {
    this.counts.cases++;
    if (hasPassed) this.counts.passed++;
    if (samples.some(([, , , machines]) => machines > 0)) this.counts.withMachines++;
    this.coverage.add(effects);
  }

  private casesWith(kind: string): FailedCase[] {
    const cases = this.failures.get(kind) ?? [];
    this.failures.set(kind, cases);
    return cases;
  }

  /** Each new kind of failure needs evidence of its own, even once the run is red. */
  private stakeOf(record: TestRecord): Stake {
    const open = this.run.sightingsIn(record).filter(({ isExcused }) => !isExcused);
    if (open.length === 0) return "excused";
    return open.every(({ kind, fault }) => fault === "provider" && this.kept.has(kind))
      ? "already-red"
      : "decisive";
  }

  private ownRecord(): TestRecord {
    const { cases, passed, withMachines } = this.counts;
    const { ending = "ran", reason } = this.obstacle ?? {};
    const failures = Object.fromEntries(
      [...this.failures].map(([kind, { length }]) => [kind, length]),
    );
    return {
      ...blankRecord(this.test),
      ...{ ending, reason, seed: this.run.selection.seed, seconds: secondsSince(this.start) },
      startedAt: new Date(this.start).toISOString(),
      ...(ending === "ran" && withMachines === 0 && { vacuous: "No case got a Machine." }),
      soak: { cases, passed, failures, ...this.coverage.counts() },
    };
  }
}
