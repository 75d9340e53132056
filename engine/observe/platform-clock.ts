import { performance } from "node:perf_hooks";
import type { Outage } from "../record/record.ts";

/** Readings come four times a second, so a longer gap than this means that this process stood still. */
const longestGapMs = 2000;
/** A controller backs off during an outage, and needs about as long again to notice its end. */
const longestRecoveryMs = 60_000;

interface Reading {
  wall: number;
  monotonic: number;
  /** How long this process's event loop has been busy. */
  busy: number;
}

function read(): Reading {
  const monotonic = Number(process.hrtime.bigint()) / 1e6;
  return { wall: Date.now(), monotonic, busy: performance.eventLoopUtilization().active };
}

/** A clock for deadlines. It stands still during an outage, and while the platform recovers from one. */
export class PlatformClock {
  private last = read();
  private pausedMs = 0;
  private stalledMs = 0;
  private recoveryMs = 0;
  private readonly past: Outage[] = [];
  /** When each outage that is still going on began. */
  private readonly current = new Map<string, number>();

  /** With `mayBlock`, a gap in which this process was busy is the test's doing, and no outage. */
  constructor(private readonly mayBlock: boolean) {}

  now(): number {
    this.advance();
    return performance.now() - this.pausedMs;
  }

  /** Says which parts of the platform do not answer now. */
  stalledOn(parts: string[]): void {
    this.advance();
    for (const [what, from] of this.current) {
      if (parts.includes(what)) continue;
      this.current.delete(what);
      this.ended(what, from, this.last.wall);
    }
    for (const what of parts) if (!this.current.has(what)) this.current.set(what, this.last.wall);
    if (parts.length === 0) this.stalledMs = 0;
  }

  /** For how long something has been stalled without a break, as this process looked on. */
  stalledSeconds(): number {
    return this.stalledMs / 1000;
  }

  outages(): Outage[] {
    this.advance();
    return [
      ...this.past,
      ...[...this.current].map(([what, from]) => outage(what, from, this.last.wall)),
    ];
  }

  private advance(): void {
    const [before, now] = [this.last, (this.last = read())];
    const elapsed = now.monotonic - before.monotonic;
    if (Math.abs(now.wall - before.wall) > longestGapMs) {
      const isOwn = this.mayBlock && now.busy - before.busy > elapsed / 2;
      if (!isOwn) this.ended("the host", before.wall, now.wall);
      this.pausedMs += elapsed;
    } else if (this.current.size > 0) {
      this.pausedMs += elapsed;
      this.stalledMs += elapsed;
    } else {
      const recovering = Math.min(elapsed, this.recoveryMs);
      this.pausedMs += recovering;
      this.recoveryMs -= recovering;
    }
  }

  private ended(what: string, from: number, to: number): void {
    this.past.push(outage(what, from, to));
    this.recoveryMs = Math.min(longestRecoveryMs, Math.max(this.recoveryMs, to - from));
  }
}

function outage(what: string, from: number, to: number): Outage {
  return { what, from: new Date(from).toISOString(), to: new Date(to).toISOString() };
}
