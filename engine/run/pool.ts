import { messageOf } from "../../lib/errors.ts";
import type { Headroom } from "./headroom.ts";
import { type Job, mayStart, nextJob, startingAStack } from "./schedule.ts";

/** How the pool gets and ends its stacks. */
export interface Supply<T> {
  /** Absent where there can be no other stack than the first. */
  start?: (signal: AbortSignal) => Promise<T>;
  /** How `start` is scheduled. The default is `startingAStack`. */
  job?: Job;
  stop: (stack: T) => Promise<void>;
  /** A stack failed to start or to stop. The tests go on without it. */
  onTrouble: (error: unknown) => void;
  /** More tests may come although none waits. */
  keepsIdleStacks?: boolean;
  /** With it, the pool stays below its limit while the CPUs are full. */
  headroom?: Pick<Headroom, "fewestStacks" | "look" | "hasRoom" | "isOverloaded">;
  /** A stack is being started in place of one with this flaw. */
  onReplacing?: (flaw: string) => void;
}

export interface Lease<T> {
  stack: T;
  /** Gives the stack back. One with a `flaw` is not used again. */
  release: (flaw?: string) => void;
}

/** The test was never given a stack. */
export class NotRun extends Error {}

interface Request<T> extends Job {
  grant: (lease: Lease<T>) => void;
  refuse: (error: NotRun) => void;
}

const maxReplacements = 10;

/** Lends each test a stack to itself, starting more as long as tests wait for one. */
export class Pool<T> {
  private readonly idle: T[];
  private readonly waiting = new Set<Request<T>>();
  private readonly running = new Set<Job>();
  private readonly chores = new Set<Promise<unknown>>();
  private starting?: AbortController;
  /** The flaws of the stacks that have yet to be replaced. */
  private readonly flaws: string[] = [];
  private size = 1;
  private retired = 0;
  private cannotGrow?: string;
  private halted?: string;
  private readonly looking?: NodeJS.Timeout;

  constructor(
    private readonly first: T,
    private readonly limit: number,
    private readonly supply: Supply<T>,
  ) {
    this.idle = [first];
    const look = (): void => {
      supply.headroom?.look();
      this.dispatch();
    };
    if (supply.headroom) this.looking = setInterval(look, 1000).unref();
  }

  lease(job: Job): Promise<Lease<T>> {
    return new Promise((grant, refuse) => {
      this.waiting.add({ ...job, grant, refuse });
      // Tests that were declared together all ask before any is chosen.
      setTimeout(() => this.dispatch());
    });
  }

  /** Whether a stack that is given back with a flaw would be replaced. */
  canReplace(): boolean {
    return Boolean(this.supply.start) && !this.cannotGrow && this.retired < maxReplacements;
  }

  /** Refuses every test that has not started. */
  halt(reason: string): void {
    this.halted ??= reason;
    this.dispatch();
  }

  /** Waits until no stack is being started or stopped. */
  async settle(): Promise<void> {
    clearInterval(this.looking);
    this.starting?.abort();
    while (this.chores.size > 0) await Promise.all(this.chores);
  }

  private dispatch(): void {
    if (this.size === 0 && this.cannotGrow) this.halted ??= this.cannotGrow;
    if (this.halted) {
      for (const request of this.waiting) request.refuse(new NotRun(this.halted));
      this.waiting.clear();
    }
    if (this.waiting.size === 0) this.starting?.abort();
    // Start the first test before starting another stack.
    if (this.running.size > 0 || this.size === 0) this.grow();
    for (let stack; (stack = this.idle.at(-1)); this.idle.pop()) {
      // Heavy specs would keep new stacks from starting, so they wait while others can run.
      const light = [...this.waiting].filter(({ lane }) => lane !== "heavy");
      const candidates = this.wantsToGrow() && light.length > 0 ? light : [...this.waiting];
      const request = nextJob(candidates, [...this.running]);
      if (!request) break;
      this.lend(stack, request);
    }
    this.grow();
    if (!this.supply.keepsIdleStacks) this.shrink();
  }

  /** An idle stack still takes memory and CPU from the last tests, which are often the heavy ones. */
  private shrink(): void {
    const surplus = Math.max(0, this.idle.length - this.waiting.size);
    for (const stack of this.idle.filter((each) => each !== this.first).slice(0, surplus)) {
      this.idle.splice(this.idle.indexOf(stack), 1);
      this.stop(stack);
    }
  }

  private lend(stack: T, request: Request<T>): void {
    this.waiting.delete(request);
    this.running.add(request);
    const release = (flaw?: string): void => {
      this.running.delete(request);
      if (flaw) this.retire(stack, flaw);
      else if (this.isOneTooMany(stack)) this.stop(stack);
      else this.idle.push(stack);
      this.dispatch();
    };
    request.grant({ stack, release });
  }

  private isOneTooMany(stack: T): boolean {
    const { headroom } = this.supply;
    if (!headroom || stack === this.first) return false;
    return this.size > headroom.fewestStacks && headroom.isOverloaded();
  }

  private retire(stack: T, flaw: string): void {
    if (!this.supply.start || ++this.retired > maxReplacements) this.cannotGrow ??= flaw;
    this.flaws.push(flaw);
    this.stop(stack);
  }

  private stop(stack: T): void {
    this.size--;
    this.track(this.supply.stop(stack).catch(this.supply.onTrouble));
  }

  private wantsToGrow(): boolean {
    const isWanted = this.waiting.size > this.idle.length && this.size < this.limit;
    const { headroom } = this.supply;
    const hasRoom = !headroom || this.size < headroom.fewestStacks || headroom.hasRoom();
    return isWanted && hasRoom && Boolean(this.supply.start) && !this.cannotGrow;
  }

  private grow(): void {
    const { start, job = startingAStack } = this.supply;
    if (!start || !this.wantsToGrow() || !mayStart(job, [...this.running])) return;
    const { signal } = (this.starting = new AbortController());
    this.running.add(job);
    const flaw = this.flaws.shift();
    if (flaw) this.supply.onReplacing?.(flaw);
    const join = (stack: T): void => {
      this.size++;
      this.idle.push(stack);
    };
    const giveUp = (error: unknown): void => {
      if (signal.aborted) return;
      this.cannotGrow = `No more stacks could be started. ${messageOf(error)}`;
      this.supply.onTrouble(error);
    };
    const goOn = (): void => {
      this.running.delete(job);
      this.dispatch();
    };
    this.track(start(signal).then(join, giveUp).then(goOn));
  }

  private track(chore: Promise<unknown>): void {
    const tracked = chore.finally(() => this.chores.delete(tracked));
    this.chores.add(tracked);
  }
}
