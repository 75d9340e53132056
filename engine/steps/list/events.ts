import type { RecordedWrite } from "../../record/writes.ts";
import type { State } from "./schema.ts";

export type WriteState = Exclude<State, "rest" | "requestHit">;

type Shows = (write: RecordedWrite, all: RecordedWrite[]) => unknown;

const shows: Record<WriteState, Shows> = {
  nodeClaimCreated: ({ kind, created }) => kind === "NodeClaim" && created,
  nodeClaimLaunched: (write, all) =>
    write.kind === "NodeClaim" &&
    write === all.find(({ object, providerID }) => providerID && object === write.object),
  nodeClaimDeleted: ({ kind, deleted }) => kind === "NodeClaim" && deleted,
  machineCreated: ({ kind, created }) => kind === "Machine" && created,
  machineDeleted: ({ kind, deleted }) => kind === "Machine" && deleted,
  scaledUp: ({ scaled }) => scaled && scaled.to > scaled.from,
  scaledDown: ({ scaled }) => scaled && scaled.to < scaled.from,
};

/** Finds the writes that steps wait for. Each counts once, so the same wait twice needs two. */
export class Events {
  private readonly taken = new Map<WriteState, number>();
  private since = "";

  constructor(private readonly writes: () => RecordedWrite[]) {}

  /** Only what happens from then on counts. */
  countFrom(time: Date): void {
    this.since = time.toISOString();
    this.taken.clear();
  }

  take(state: WriteState): boolean {
    const all = this.writes();
    const seen = all.filter((write) => write.at >= this.since && shows[state](write, all));
    const taken = this.taken.get(state) ?? 0;
    if (seen.length > taken) this.taken.set(state, taken + 1);
    return seen.length > taken;
  }
}
