import { StackFolder } from "../../lib/paths.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import type { Recording } from "../record/record.ts";
import { runTests, type TestRun } from "./runner.ts";
import type { Test } from "./scenarios.ts";
import { Workers } from "./workers.ts";

export type RunWithWorkers = TestRun & { workers: Workers };

/**
 * One of two providers that take turns at the same tests. Both stacks stay up throughout, so each
 * runs under the same load. A stack that a round leaves unusable is replaced for the next.
 */
export class ComparedProvider {
  constructor(
    private readonly run: RunWithWorkers,
    private readonly start: () => Promise<StackDescription>,
    private stack?: StackDescription,
  ) {}

  async prepare(): Promise<StackDescription> {
    return (this.stack ??= await this.start());
  }

  async runRound(tests: Test[], round: number, more: Partial<TestRun> = {}): Promise<Recording> {
    const { workers, stack: main, signal } = this.run;
    const stack = await this.prepare();
    const recording = await runTests(tests, {
      ...this.run,
      stack,
      round,
      workers: stack === main ? workers : new Workers(stack, workers.factory),
      onUnusable: () => (this.stack = undefined),
      ...more,
    });
    if (!this.stack && stack !== main) await workers.stop(new StackFolder(stack.folder));
    signal.throwIfAborted();
    return recording;
  }
}
