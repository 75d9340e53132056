import type { RecordedWrite, Write } from "../record/writes.ts";

/** Deciding writes are kept first, and so a report stays small however much was written. */
const writesKept = 40;

/** The writes that led up to a time: of these objects and their relatives, or else of all. */
export function writesLeadingTo(all: RecordedWrite[], time: string, objects?: string[]): Write[] {
  const involved = objects && withRelatives(all, objects);
  const writes = all.filter(
    ({ at, verb, object }) => at <= time && (!involved || involved.has(object) || verb === "fault"),
  );
  const providersLast = new Map(
    writes.filter(({ actor }) => actor === "provider").map((each) => [each.object, each]),
  );
  const candidates = writes.map((write): Write => {
    const { at, actor, verb, object, change } = write;
    const deciding =
      write.deciding ??
      write.rolledOut ??
      (isSetback(write) && providersLast.get(object) === write);
    return { at, actor, verb, object, change, ...(deciding && { deciding }) };
  });
  const rank = ({ deciding, actor }: Write): number =>
    deciding ? 2 : Number(actor === "provider");
  const kept = new Set(candidates.toSorted((a, b) => rank(a) - rank(b)).slice(-writesKept));
  return candidates.filter((write) => kept.has(write));
}

/** Core's own controllers conflict over Nodes and NodeClaims all the time. */
function isSetback({ kind, refused }: RecordedWrite): boolean {
  return refused !== undefined && !(refused === 409 && (kind === "Node" || kind === "NodeClaim"));
}

/** Adds what shares a provider ID with the objects, and the MachineDeployments of them all. */
function withRelatives(writes: RecordedWrite[], objects: string[]): Set<string> {
  const ids = new Set(
    writes.flatMap(({ object, providerID }) => (objects.includes(object) && providerID) || []),
  );
  const related = new Set([
    ...objects,
    ...writes.flatMap(({ object, providerID = "" }) => (ids.has(providerID) ? object : [])),
  ]);
  const deployments = writes.flatMap(
    ({ object, deployment }) => (related.has(object) && deployment) || [],
  );
  return new Set([...related, ...deployments]);
}
