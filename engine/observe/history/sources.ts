// The two ways to learn of writes: an API server's audit log, or else a watch.
import { createReadStream } from "node:fs";
import { STATUS_CODES } from "node:http";
import { createInterface } from "node:readline";
import { recordedKinds } from "../../../lib/kubernetes/audit.ts";
import type { Watched } from "../../cluster/client.ts";
import type { Resource } from "../../cluster/objects.ts";
import { type Facts, factsOf, type Recorded } from "./facts.ts";

/** An object as one write left it. */
export interface Version {
  at: string;
  actor: string;
  verb: string;
  /** Such as `Machine/small-x7k2p`. */
  object: string;
  resourceVersion: number;
  /** Absent if the write removed the object. */
  facts?: Facts;
  /** The facts of which the write's reply is no witness. They stay as they were. */
  unseen?: RegExp;
}

/** A write of the provider's that the API server did not take. */
export interface Refusal extends Pick<Version, "at" | "actor" | "verb" | "object"> {
  /** Such as `409 Conflict`. */
  status: string;
}

interface AuditEvent {
  verb: string;
  stageTimestamp: string;
  user: { username: string };
  userAgent?: string;
  objectRef: { resource: keyof typeof recordedKinds; name?: string };
  responseStatus: { code: number };
  responseObject?: Recorded;
}

const unseenIn: Record<string, RegExp> = {
  // The `scale` subresource.
  "autoscaling/v1": /^(?!replicas$)/,
  // Its conditions are others than v1beta2's, in which Cluster API itself writes.
  "cluster.x-k8s.io/v1beta1": /^condition /,
};

const actors: [RegExp, string][] = [
  [/^(rig-admin )?(node-fetch|.*\.test|.*-suite|unknown)$/, "test"],
  [/kubemark/, "kubemark"],
  [/kubelet|^system:node:/, "kubelet"],
  [/kube-controller-manager/, "kube-controller-manager"],
  [/karpenter/, "provider"],
  [/capi-|cluster-api|(^| )manager$/, "cluster-api"],
];

/** `program` is a user agent's first word, which is also the default name of a field manager. */
export function actorOf(program: string, user?: string): string {
  const identity = user ? `${user} ${program}` : program;
  return actors.find(([pattern]) => pattern.test(identity))?.[1] ?? program;
}

/** Every write that the API server took, and those of the provider's that it refused. */
export async function* writesIn(auditLog: string): AsyncGenerator<Version | Refusal> {
  for await (const line of createInterface(createReadStream(auditLog))) {
    let event: AuditEvent;
    try {
      event = JSON.parse(line) as AuditEvent;
    } catch {
      // The API server may be in the middle of the last line.
      continue;
    }
    const { verb, objectRef, responseStatus, responseObject: reply, userAgent = "unknown" } = event;
    const { code } = responseStatus;
    const name = reply?.metadata.name ?? objectRef.name;
    const write = {
      at: new Date(event.stageTimestamp).toISOString(),
      actor: actorOf(userAgent.replace(/[/ ].*/, ""), event.user.username),
      // Server-side apply creates with a patch.
      verb: code === 201 ? "create" : verb,
      object: `${recordedKinds[objectRef.resource]}/${name || "(new)"}`,
    };
    // A write to an object that has just gone is routine.
    if (code >= 400 && code !== 404 && write.actor === "provider")
      yield { ...write, status: `${code} ${STATUS_CODES[code]}` };
    if (code >= 300 || !reply || !name) continue;
    const { deletionTimestamp, finalizers = [], resourceVersion } = reply.metadata;
    const isGone = (verb === "delete" || deletionTimestamp) && finalizers.length === 0;
    yield {
      ...write,
      resourceVersion: isGone ? Infinity : Number(resourceVersion),
      facts: isGone ? undefined : factsOf(reply),
      unseen: unseenIn[reply.apiVersion ?? ""],
    };
  }
}

/**
 * The writes that a watch shows. The actor is the field manager whose entry changed, so it is not
 * known for a deletion, or for a write that repeats the manager's last within a second.
 */
export function watchVersions(
  kind: string,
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
  const latest = new Map(watched.list().map((each) => [each.metadata.name, each]));
  watched.onChange((object, isGone) => {
    const { name, deletionTimestamp, resourceVersion } = object.metadata;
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
      object: `${kind}/${name}`,
      resourceVersion: isGone ? Infinity : Number(resourceVersion),
      facts: isGone ? undefined : factsOf(object),
    });
  }, until);
}
