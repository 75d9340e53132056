import type { TestResult, Violation } from "../record/results.ts";

/** A test, as it starts. */
export interface Running extends Pick<TestResult, "scenario" | "name" | "round"> {
  usualSeconds?: number;
}

/** What the engine tells whoever is watching a run. */
export interface Progress {
  planned(tests: number): void;
  started(test: Running): void;
  ended(test: TestResult): void;
  violated(violation: Violation): void;
  notice(text: string): void;
}

export const silent: Progress = {
  planned: () => undefined,
  started: () => undefined,
  ended: () => undefined,
  violated: () => undefined,
  notice: () => undefined,
};
