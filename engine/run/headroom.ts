import { availableParallelism } from "node:os";
import { startPressureGauge } from "../../lib/host/usage.ts";

/** Up to this CPU pressure, one more stack shortens the run. */
const roomBelow = 0.55;
const roomSeconds = 10;
/** From this on, tests only slow each other, until they miss their deadlines. */
const overloadedFrom = 0.9;
const overloadSeconds = 30;
/** A stack that is started and given up again has only cost time. Yet a long run outlives another program's burst. */
const secondsWithoutGrowth = 300;

/** Tests mostly wait, and then work in bursts that raise the pressure while the CPUs are half idle. */
export const fewestStacks = Math.ceil(2.5 * availableParallelism());

/** Tells from the host's CPU pressure whether it can bear more stacks, or should bear fewer. */
export class Headroom {
  readonly fewestStacks = fewestStacks;
  private gauges: { since: number; pressure: () => number }[] = [];
  private overloadedAt = -Infinity;

  constructor(
    private readonly startGauge: () => () => number = startPressureGauge,
    private readonly now: () => number = Date.now,
  ) {}

  /** Call it about once a second. */
  look(): void {
    const now = this.now();
    const oldest = this.gauges.findLastIndex(({ since }) => now - since >= overloadSeconds * 1000);
    this.gauges = [
      ...this.gauges.slice(Math.max(0, oldest)),
      { since: now, pressure: this.startGauge() },
    ];
  }

  hasRoom(): boolean {
    const hasRecovered = this.now() - this.overloadedAt >= secondsWithoutGrowth * 1000;
    return hasRecovered && (this.pressureOver(roomSeconds) ?? 1) < roomBelow;
  }

  /** After each true it measures afresh, as one stack fewer may be enough. */
  isOverloaded(): boolean {
    if ((this.pressureOver(overloadSeconds) ?? 0) < overloadedFrom) return false;
    this.gauges = [];
    this.overloadedAt = this.now();
    return true;
  }

  private pressureOver(seconds: number): number | undefined {
    return this.gauges.findLast(({ since }) => this.now() - since >= seconds * 1000)?.pressure();
  }
}
