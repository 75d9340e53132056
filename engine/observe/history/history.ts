import type { Write } from "../../record/results.ts";
import { deploymentLabel } from "../../cluster/objects.ts";
import { changedFacts, describeChange, type Facts } from "./facts.ts";
import type { Refusal, Version } from "./sources.ts";

/** Deciding writes are kept first, and so a report stays small however much was written. */
const writesKept = 40;

/** The writes of one test, in the order of time. */
export class History {
  readonly writes: Write[] = [];
  /** The provider IDs that each object has had. */
  private readonly providerIds = new Map<string, Set<string>>();
  private readonly deployments = new Map<string, string>();
  /** The refused writes that are deciding, unless the provider writes to their object again. */
  private readonly setbacks = new Set<Write>();

  /** `initial` has the objects that existed before the first write. `faults` are the test's own. */
  constructor(
    initial: Map<string, Facts>,
    seen: (Version | Refusal)[],
    private readonly faults: Write[] = [],
  ) {
    const versions = seen.filter((each): each is Version => !("status" in each));
    const current = new Map(initial);
    for (const [object, facts] of initial) this.link(object, facts);
    for (const version of inStoredOrder(versions)) {
      const { at, actor, verb, object, facts, unseen } = version;
      const before = current.get(object);
      const after = facts && unseen ? keeping(unseen, before, facts) : facts;
      if (after) current.set(object, after);
      else current.delete(object);
      this.link(object, after);
      const change = !after
        ? "gone"
        : verb === "create"
          ? "created"
          : describeChange(before ?? {}, after) || "no change to what is recorded";
      const deciding = isDeciding(version, before, after);
      this.writes.push({ at, actor, verb, object, change, ...(deciding && { deciding }) });
    }
    for (const refusal of seen.filter((each) => "status" in each)) {
      const { status, ...request } = refusal;
      const write = { ...request, change: `refused with ${status}` };
      this.writes.push(write);
      if (!isRoutine(refusal)) this.setbacks.add(write);
    }
    this.writes.push(...faults);
    this.writes.sort((a, b) => a.at.localeCompare(b.at));
  }

  /** The writes that led up to a time: of these objects and their relatives, or else of all. */
  before(time: string, objects?: string[]): Write[] {
    const involved = objects && this.withRelatives(objects);
    const candidates = this.markLastSetbacks(
      this.writes.filter(
        (write) =>
          write.at <= time &&
          (!involved || involved.has(write.object) || this.faults.includes(write)),
      ),
    );
    const rank = ({ deciding, actor }: Write): number =>
      deciding ? 2 : Number(actor === "provider");
    const kept = new Set(candidates.toSorted((a, b) => rank(a) - rank(b)).slice(-writesKept));
    return candidates.filter((write) => kept.has(write));
  }

  private markLastSetbacks(writes: Write[]): Write[] {
    const ofProvider = writes.filter(({ actor }) => actor === "provider");
    const last = new Map(ofProvider.map((write) => [write.object, write]));
    return writes.map((write) =>
      this.setbacks.has(write) && last.get(write.object) === write
        ? { ...write, deciding: true }
        : write,
    );
  }

  /** Adds what shares a provider ID with the objects, and the MachineDeployments of them all. */
  private withRelatives(objects: string[]): Set<string> {
    const ids = new Set(objects.flatMap((object) => [...(this.providerIds.get(object) ?? [])]));
    const sharing = [...this.providerIds]
      .filter(([, own]) => [...own].some((id) => ids.has(id)))
      .map(([object]) => object);
    const all = [...objects, ...sharing];
    return new Set([...all, ...all.flatMap((object) => this.deployments.get(object) ?? [])]);
  }

  private link(object: string, facts: Facts = {}): void {
    const { providerID, [`label ${deploymentLabel}`]: deployment } = facts;
    if (providerID)
      this.providerIds.set(object, (this.providerIds.get(object) ?? new Set()).add(providerID));
    if (deployment) this.deployments.set(object, `MachineDeployment/${deployment}`);
  }
}

function keeping(unseen: RegExp, before: Facts = {}, after: Facts): Facts {
  return Object.fromEntries([
    ...Object.entries(after).filter(([name]) => !unseen.test(name)),
    ...Object.entries(before).filter(([name]) => unseen.test(name)),
  ]);
}

/**
 * Two replies can be logged in the other order than their writes were stored in. Only the versions of
 * one object change places, since writes of the same millisecond have no other order than this.
 */
function inStoredOrder(versions: Version[]): Version[] {
  const lives = new Map<string, Version[]>();
  const generations = new Map<string, number>();
  const gone = new Set<string>();
  const places = versions.map((version) => {
    const { object, verb, facts } = version;
    // A name can be used again.
    if (verb === "create" && gone.delete(object))
      generations.set(object, (generations.get(object) ?? 0) + 1);
    if (!facts) gone.add(object);
    const key = `${object} ${generations.get(object)}`;
    const life = lives.get(key) ?? [];
    lives.set(key, life);
    return { life, index: life.push(version) - 1 };
  });
  for (const life of lives.values())
    life.sort((a, b) => a.resourceVersion - b.resourceVersion || 0);
  return places.flatMap(({ life, index }) => life[index] ?? []);
}

/** Core's own controllers conflict over Nodes and NodeClaims all the time. */
function isRoutine({ object, status }: Refusal): boolean {
  return object.startsWith("Node") && status.startsWith("409");
}

/** Whether a write decides how many machines there are, or whose they are. */
function isDeciding({ actor, verb, object }: Version, before?: Facts, after?: Facts): boolean {
  const [kind] = object.split("/");
  const changed = changedFacts(before ?? {}, after ?? {});
  if (kind === "MachineDeployment") return changed.includes("replicas");
  if (kind !== "Machine" && kind !== "NodeClaim") return false;
  if (verb === "create") return true;
  if (verb === "delete") return before?.deletionTimestamp === undefined;
  if (!after || actor !== "provider") return false;
  // Core's own annotations are bookkeeping. Any other may be how the provider binds a Machine.
  const binds = /^providerID$|^annotation (?!(\S+\.)?karpenter\.sh\/)/;
  return kind === "Machine" || changed.some((name) => binds.test(name));
}
