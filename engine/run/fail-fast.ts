import type { Expectations } from "../record/expectation-file.ts";
import { expectedViolations } from "../judge/expectations.ts";
import { type Findings, isExit, type Violation } from "../record/results.ts";

/** With `--fail-fast`, fires at the first failure or violation that is not excused. */
export class FailFast {
  private readonly controller = new AbortController();
  private readonly seen: Violation[] = [];
  readonly signal = this.controller.signal;

  constructor(
    private readonly isOn: boolean,
    private readonly expectations: Expectations,
  ) {}

  onViolation(violation: Violation): void {
    // An exit ends its test anyway, and that test should be the one to fail.
    if (!this.isOn || isExit(violation.message)) return;
    this.seen.push(violation);
    this.afterTest({ tests: [], violations: expectedViolations(this.seen, this.expectations) });
  }

  afterTest({ tests, violations }: Findings): void {
    const hasFailed =
      tests.some(({ outcome }) => outcome === "failed") ||
      violations.some(({ expected }) => !expected);
    if (this.isOn && hasFailed) this.controller.abort();
  }
}
