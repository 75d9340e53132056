import { STATUS_CODES } from "node:http";
import { maxSizeAnnotation, memberLabel } from "../../../lib/settings/shape.ts";
import { deletionMark, deploymentLabel } from "../../cluster/objects.ts";
import type { RecordedWrite } from "../../record/writes.ts";
import { changedFacts, describeChange, type Facts } from "./facts.ts";
import type { Refusal, Version } from "./sources.ts";

const markFact = `annotation ${deletionMark}`;
const memberFact = `label ${memberLabel}`;

/** What each write changed, in the order of time. `initial` has the objects that existed before the first. */
export function historyOf(
  initial: ReadonlyMap<string, Facts>,
  seen: readonly (Version | Refusal)[],
  faults: readonly RecordedWrite[] = [],
): RecordedWrite[] {
  const current = new Map(initial);
  const writes = [...faults];
  const versions: Version[] = [];
  for (const each of seen) {
    if (!("refused" in each)) versions.push(each);
    else
      writes.push({
        ...each,
        change: `refused with ${each.refused} ${STATUS_CODES[each.refused]}`,
      });
  }
  for (const version of inStoredOrder(versions)) {
    const { at, actor, verb, kind, object, uid, facts, unseen } = version;
    const before = current.get(object);
    const after = facts && unseen ? keeping(unseen, before, facts) : facts;
    if (after) current.set(object, after);
    else current.delete(object);
    const change = !after
      ? "gone"
      : verb === "create"
        ? "created"
        : describeChange(before ?? {}, after) || "no change to what is recorded";
    writes.push({
      at,
      actor,
      verb,
      kind,
      object,
      uid,
      change,
      ...effectsOf(version, before, after),
    });
  }
  return writes.sort((a, b) => a.at.localeCompare(b.at));
}

function effectsOf(version: Version, before: Facts = {}, after?: Facts): Partial<RecordedWrite> {
  const { kind, object, verb } = version;
  const facts = after ?? before;
  const changed = changedFacts(before, facts);
  const owner = facts[`label ${deploymentLabel}`];
  const [from = 0, to = 0] = [before, facts].map(({ replicas }) => Number(replicas ?? 0));
  const max = facts[`annotation ${maxSizeAnnotation}`];
  const isDeployment = kind === "MachineDeployment";
  const isMember = memberFact in facts;
  const finalizer = changed.find((name) => name.startsWith("finalizer "));
  return {
    providerID: facts.providerID,
    // It is in the same namespace.
    deployment: isDeployment
      ? object
      : owner && object.replace(/^\w+((?:\/.*)?\/).*/, `MachineDeployment$1${owner}`),
    ...(verb === "create" && { created: true }),
    ...(verb === "delete" && before.deletionTimestamp === undefined && { deleted: true }),
    ...(!after && { gone: true }),
    ...(isDeployment &&
      from !== to && { scaled: { from, to, max: max ? Number(max) : undefined, isMember } }),
    ...(isDeployment &&
      verb !== "create" &&
      changed.includes("template") &&
      facts.strategy !== "OnDelete" && { rolledOut: true }),
    ...(kind === "Machine" &&
      changed.includes(markFact) && { mark: markFact in facts ? "added" : "removed" }),
    ...(kind === "Machine" &&
      changed.includes(memberFact) && { member: isMember ? "added" : "removed" }),
    ...(kind === "Machine" && finalizer && { finalizer: finalizer in facts ? "added" : "removed" }),
    ...(isDeciding(version, changed, before, after) && { deciding: true }),
  };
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
    const { object, uid, verb, facts } = version;
    // A name can be used again.
    if (verb === "create" && gone.delete(object))
      generations.set(object, (generations.get(object) ?? 0) + 1);
    if (!facts) gone.add(object);
    const key = uid ?? `${object} ${generations.get(object)}`;
    const life = lives.get(key) ?? [];
    lives.set(key, life);
    return { life, index: life.push(version) - 1 };
  });
  for (const life of lives.values())
    life.sort((a, b) => a.resourceVersion - b.resourceVersion || 0);
  return places.flatMap(({ life, index }) => life[index] ?? []);
}

/** Whether a write decides how many machines there are, or whose they are. */
function isDeciding(
  { actor, verb, kind }: Version,
  changed: string[],
  before: Facts,
  after?: Facts,
): boolean {
  if (kind === "MachineDeployment") return changed.includes("replicas");
  if (kind !== "Machine" && kind !== "NodeClaim") return false;
  if (verb === "create") return true;
  if (verb === "delete") return before.deletionTimestamp === undefined;
  if (!after || actor !== "provider") return false;
  // Core's own annotations are bookkeeping. Any other may be how the provider binds a Machine.
  const binds = /^providerID$|^annotation (?!(\S+\.)?karpenter\.sh\/)/;
  return kind === "Machine" || changed.some((name) => binds.test(name));
}
