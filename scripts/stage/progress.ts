import type { TestResult } from "../../lib/results.ts";
import { type Job, wallSeconds } from "../../lib/suite/schedule.ts";
import { titleOf } from "../report/report.ts";

const heartbeatMs = 60_000;

/** Says how the tests are going, and how long they should still take. */
export class Progress {
  private readonly pending = new Map<string, Job & { startedAt?: number }>();
  private readonly heartbeat = setInterval(() => this.sayWhatRuns(), heartbeatMs).unref();
  private done = 0;

  constructor(private readonly stacks: number) {}

  expect(id: string, job: Job): void {
    this.pending.set(id, { ...job });
  }

  start(id: string): void {
    Object.assign(this.pending.get(id) ?? {}, { startedAt: Date.now() });
  }

  finish(id: string, test: TestResult): void {
    this.pending.delete(id);
    this.done++;
    if (test.outcome !== "not-run")
      this.say(`${test.outcome} ${test.scenario}: ${titleOf(test)} (${test.seconds} s)`);
  }

  close(): void {
    clearInterval(this.heartbeat);
  }

  private sayWhatRuns(): void {
    this.say(`${[...this.pending.values()].filter(({ startedAt }) => startedAt).length} running`);
  }

  private say(news: string): void {
    const now = Date.now();
    const left = [...this.pending.values()].map(({ startedAt = now, ...job }) => ({
      ...job,
      seconds: Math.max(1, job.seconds - (now - startedAt) / 1000),
    }));
    const estimate =
      left.length > 0 ? `, about ${Math.ceil(wallSeconds(left, this.stacks) / 60)} min left` : "";
    console.log(`[${this.done}/${this.done + left.length}${estimate}] ${news}`);
  }
}
