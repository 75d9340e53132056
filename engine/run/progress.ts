import type { Place, ViolationRecord } from "../record/record.ts";
import type { TestResult } from "../record/results.ts";

/** A test, as it starts. */
export interface Running extends Place {
  usualSeconds?: number;
}

/** What the engine tells whoever is watching a run. */
export interface Progress {
  planned(tests: number): void;
  /** One more test is to run than was planned. */
  added(): void;
  started(test: Running): void;
  ended(test: TestResult): void;
  violated(violation: ViolationRecord): void;
  notice(text: string): void;
}

export const silent: Progress = {
  planned: () => undefined,
  added: () => undefined,
  started: () => undefined,
  ended: () => undefined,
  violated: () => undefined,
  notice: () => undefined,
};
