import { objectName } from "../record/writes.ts";
import { Ages } from "./ages.ts";
import type { Leftovers } from "./leftovers.ts";

/** A Machine is often unclaimed for a moment, as its NodeClaim comes or goes. */
const momentSeconds = 5;

/** The Machines that nothing claims, and that the provider may yet collect. */
export class SuspectedLeaks {
  private readonly ages: Ages;
  private hasTold = false;

  constructor(
    private readonly leftovers: Leftovers,
    readonly timeoutSeconds: number,
    now: () => number,
    private readonly onFirstSuspicion: (machine: string) => void,
  ) {
    this.ages = new Ages(now);
  }

  look(): void {
    const [fresh = [], unclaimed = []] = [
      this.leftovers.collectable(),
      this.leftovers.unclaimed(),
    ].map((machines) => machines.map(({ metadata }) => objectName("Machine", metadata)));
    // A launch that comes and goes meanwhile does not set a Machine's age back.
    const earlier = new Set(this.ages.atLeast(0));
    this.ages.update([...fresh, ...unclaimed.filter((machine) => earlier.has(machine))]);
    const [first] = this.all();
    if (first && !this.hasTold) this.onFirstSuspicion(first);
    this.hasTold ||= first !== undefined;
  }

  all(): string[] {
    return this.ages.atLeast(Math.min(momentSeconds, this.timeoutSeconds));
  }

  /** Whether the provider still has time to collect this Machine. */
  hasTimeFor(machine: string): boolean {
    return this.ages.atLeast(0).includes(machine) && !this.isOverdue();
  }

  /** Whether one has had all its time. */
  isOverdue(): boolean {
    return this.ages.atLeast(this.timeoutSeconds).length > 0;
  }
}
