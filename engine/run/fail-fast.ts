import { allow } from "../../lib/wait.ts";
import { auditLagSeconds } from "../observe/history/recorder.ts";
import type { Stake, TestRecord, ViolationRecord } from "../record/record.ts";

/** With `--fail-fast`, fires at the first failure or violation that is not excused. */
export class FailFast {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor(
    private readonly isOn: boolean,
    private readonly stakeOf: (test: TestRecord) => Stake,
  ) {}

  async onViolation({ cause }: ViolationRecord, soFar: () => TestRecord): Promise<void> {
    // An exit ends its test anyway, and that test should be the one to fail.
    if (!this.isOn || cause === "exited") return;
    const isExcused = (): boolean => this.stakeOf(soFar()) === "excused";
    if (!(await allow(isExcused, { seconds: auditLagSeconds, everyMs: 500 }))) this.stop();
  }

  /** The clean-up after a broken provider can take longer than the test did. */
  onFailure(soFar: TestRecord): void {
    if (this.isOn && this.stakeOf(soFar) !== "excused") this.stop();
  }

  stop(): void {
    if (this.isOn) this.controller.abort();
  }
}
