// The two ways to learn of writes: an API server's audit log, or else a watch.
import { recordedKinds } from "../../../lib/kubernetes/audit.ts";
import type { Watched } from "../../cluster/client.ts";
import type { Resource } from "../../cluster/objects.ts";
import { objectName, type RecordedKind, type RecordedWrite } from "../../record/writes.ts";
import { type Facts, factsOf, type Recorded } from "./facts.ts";

type Request = Pick<RecordedWrite, "at" | "actor" | "verb" | "object" | "uid"> & {
  kind: RecordedKind;
};

/** An object as one write left it. */
export interface Version extends Request {
  resourceVersion: number;
  /** Absent if the write removed the object. */
  facts?: Facts;
  /** The facts of which the write's reply is no witness. They stay as they were. */
  unseen?: RegExp;
}

/** A write of the provider's that the API server did not take. */
export interface Refusal extends Request {
  refused: number;
}

type Body = Pick<Recorded, "spec"> & { dryRun?: string[] };

interface AuditEvent {
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  user: { username: string };
  userAgent?: string;
  objectRef: { resource: keyof typeof recordedKinds; name?: string; namespace?: string };
  responseStatus: { code: number };
  requestObject?: Body | { path: string; value?: number }[];
  responseObject?: Recorded & { details?: { uid?: string } };
}

const actors: [RegExp, string][] = [
  [/^(rig-admin )?(node-fetch|kubectl.*|testing-.*|.*\.test|.*-suite|unknown)$/, "test"],
  [/kubemark/, "kubemark"],
  [/kubelet|^system:node:/, "kubelet"],
  [/kube-controller-manager/, "kube-controller-manager"],
  [/karpenter/, "provider"],
  // Cluster API writes to Nodes with the admin's credentials.
  [/capi-|cluster-api/, "cluster-api"],
  [/^rig-admin /, "test"],
  [/(^| )manager$/, "cluster-api"],
];

/** `program` is a user agent's first word, which is also the default name of a field manager. */
export function actorOf(program: string, user?: string): string {
  // kubeadm has its own name for the admin.
  const identity = user ? `${user.replace(/^kubernetes-admin$/, "rig-admin")} ${program}` : program;
  return actors.find(([pattern]) => pattern.test(identity))?.[1] ?? program;
}

/** The write in a line of an audit log, if the API server stored it, or refused it to the provider. */
export function writeIn(line: string): Version | Refusal | undefined {
  let event: AuditEvent;
  try {
    event = JSON.parse(line) as AuditEvent;
  } catch {
    // The log was emptied in the middle of this line.
    return undefined;
  }
  const { verb, objectRef, responseStatus, responseObject: reply, userAgent = "unknown" } = event;
  if (
    /[?&]dryRun=/.test(event.requestURI) ||
    (event.requestObject as Body | undefined)?.dryRun?.length
  )
    return undefined;
  const { code } = responseStatus;
  const kind = recordedKinds[objectRef.resource];
  const name = reply?.metadata?.name ?? objectRef.name;
  const request = {
    // Unlike the time of its reply, this is always before whatever the write led to.
    at: new Date(event.requestReceivedTimestamp).toISOString(),
    actor: actorOf(userAgent.replace(/[/ ].*/, ""), event.user.username),
    // Server-side apply creates with a patch.
    verb: code === 201 ? "create" : verb,
    kind,
    object: objectName(kind, { name: name || "(new)", namespace: objectRef.namespace }),
  };
  // A write to an object that has just gone is routine.
  if (code >= 400 && code !== 404 && request.actor === "provider")
    return { ...request, refused: code };
  if (code >= 300 || !reply?.metadata || !name) return undefined;
  const {
    deletionTimestamp,
    finalizers = [],
    resourceVersion,
    uid = reply.details?.uid,
  } = reply.metadata;
  return (verb === "delete" || deletionTimestamp) && finalizers.length === 0
    ? { ...request, uid, resourceVersion: Infinity }
    : { ...request, uid, resourceVersion: Number(resourceVersion), ...shownBy(reply, event) };
}

function shownBy(
  reply: Recorded,
  { requestObject: sent }: AuditEvent,
): Pick<Version, "facts" | "unseen"> {
  const facts = factsOf(reply);
  // A Scale leaves out replicas of zero.
  if (reply.kind === "Scale")
    return { facts: { replicas: "0", ...facts }, unseen: /^(?!replicas$)/ };
  // Cluster API itself writes v1beta2, whose conditions and template are others.
  if (reply.apiVersion === "cluster.x-k8s.io/v1beta1")
    return { facts, unseen: /^condition |^template$|^strategy$/ };
  if (reply.kind !== "PartialObjectMetadata") return { facts };
  const replicas = Array.isArray(sent)
    ? sent.findLast(({ path }) => path === "/spec/replicas")?.value
    : sent?.spec?.replicas;
  const seen = ["annotation ", "label ", "finalizer ", "deletionTimestamp"];
  if (replicas !== undefined) seen.push("replicas");
  return {
    facts: { ...facts, replicas: `${replicas}` },
    unseen: new RegExp(`^(?!${seen.join("|")})`),
  };
}

/**
 * The writes that a watch shows. The actor is the field manager whose entry changed, so it is not
 * known for a deletion, or for a write that repeats the manager's last within a second.
 */
export function watchVersions(
  kind: RecordedKind,
  watched: Watched<Resource>,
  until: AbortSignal,
  onVersion: (version: Version) => void,
): void {
  const entriesOf = ({ metadata }: Resource): Map<string, string> =>
    new Map(
      metadata.managedFields?.map(({ manager, subresource, time, fieldsV1 }) => [
        JSON.stringify([manager, subresource, time, fieldsV1]),
        manager,
      ]),
    );
  const latest = new Map(watched.list().map((each) => [objectName(kind, each.metadata), each]));
  watched.onChange((object, isGone) => {
    const { uid, deletionTimestamp, resourceVersion } = object.metadata;
    const name = objectName(kind, object.metadata);
    const earlier = latest.get(name);
    if (isGone) latest.delete(name);
    else latest.set(name, object);
    const isDeletion = isGone || (deletionTimestamp && !earlier?.metadata.deletionTimestamp);
    const known = earlier && entriesOf(earlier);
    const managers = new Set(
      [...entriesOf(object)].flatMap(([entry, manager]) => (known?.has(entry) ? [] : manager)),
    );
    const writers = new Set([...managers].map((manager) => actorOf(manager)));
    onVersion({
      at: new Date().toISOString(),
      actor: isDeletion || writers.size !== 1 ? "unknown" : [...writers].join(),
      verb: isDeletion ? "delete" : earlier ? "update" : "create",
      kind,
      object: name,
      uid,
      resourceVersion: isGone ? Infinity : Number(resourceVersion),
      facts: isGone ? undefined : factsOf(object),
    });
  }, until);
}
