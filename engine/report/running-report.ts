import { join } from "node:path";
import type { OutFolder } from "../../lib/out-folder.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { secondsSince } from "../../lib/wait.ts";
import { judge, showedNothing, sightingsIn, stakeOf, unfinished } from "../judge/judge.ts";
import type { Reruns, RunRecord, Stake, TestRecord } from "../record/record.ts";
import { platformOnly, type Report, type SavedRun } from "../record/report.ts";
import type { Sighting } from "../record/soak.ts";
import type { Versions } from "../record/versions.ts";
import type { Selection } from "../run/selection.ts";
import { newReport } from "./report.ts";
import { reproduction } from "./reproduce.ts";
import { writeReport } from "./write.ts";

/** The report of a run, as its record grows. */
export class RunningReport {
  private readonly run: SavedRun;
  private readonly start = Date.now();

  constructor(
    private readonly stack: StackDescription,
    private readonly selection: Selection,
    private readonly out: OutFolder,
    private readonly upSeconds: number | null,
  ) {
    this.run = newReport(stack, selection);
  }

  readonly stakeOf = (test: TestRecord): Stake => stakeOf(this.run, test);

  readonly showedNothing = (test: TestRecord): boolean => showedNothing(this.run, test);

  readonly sightingsIn = (test: TestRecord): Sighting[] => sightingsIn(this.run, test);

  readonly saveFile = (name: string, text: string): string => this.out.add(name, text);

  readonly noteVersions = (seen: Partial<Versions>): void => {
    this.run.versions &&= { ...this.run.versions, ...seen };
  };

  /** For a run none of whose tests involves the provider. */
  leaveOutProvider(): void {
    this.run.subject = platformOnly;
  }

  warn(warnings: string[]): void {
    this.run.warnings = [...(this.run.warnings ?? []), ...warnings];
  }

  update(changes: Partial<RunRecord>): void {
    for (const test of changes.tests ?? [])
      if (test.evidence ?? test.unsupported ?? test.errors[0])
        test.reproduce ??= reproduction(test, this.stack, this.fileOf(test));
    this.run.record = { ...this.run.record, ...changes };
  }

  addReruns(reruns: Reruns, differences: string[]): void {
    this.update({ reruns });
    this.run.control = { differences };
  }

  judged(): Report {
    return judge(this.timed());
  }

  /** Writes what is known so far. */
  save(): void {
    writeReport(this.out, unfinished(this.timed(), "The tests did not finish."));
  }

  private fileOf({ scenario, shrunk }: TestRecord): string | undefined {
    if (shrunk) return join(this.out.path, shrunk.file);
    return this.selection.ownTests.find((test) => test.scenario === scenario)?.file;
  }

  private timed(): SavedRun {
    const timings = {
      upSeconds: this.upSeconds,
      testSeconds: secondsSince(this.start),
      destroySeconds: null,
    };
    return { ...this.run, timings };
  }
}
