import type { recordedKinds } from "../../lib/kubernetes/audit.ts";
import { machineNamespace } from "../../lib/stack/description.ts";

export type RecordedKind = (typeof recordedKinds)[keyof typeof recordedKinds];

/** One write to a NodeClaim, Node, Machine, MachineSet or MachineDeployment, or a fault that the test caused. */
export interface Write {
  at: string;
  actor: string;
  verb: string;
  /** As `objectName` gives it. */
  object: string;
  change: string;
  /** It decides how many machines there are, or whose they are. */
  deciding?: true;
}

/** A write, with what it did in fields that the judge can read. */
export interface RecordedWrite extends Write {
  /** Absent for a fault. */
  kind?: RecordedKind;
  uid?: string;
  /** The object's own, at that time. */
  providerID?: string;
  /** The MachineDeployment that the object is, or belongs to. */
  deployment?: string;
  /** An object with no finalizer is deleted and gone in one write. */
  created?: true;
  deleted?: true;
  gone?: true;
  /** Of a MachineDeployment: its replicas before and after, and what limits them. */
  scaled?: { from: number; to: number; max?: number; isMember: boolean };
  /** It changed a MachineDeployment so that Cluster API replaces the Machines. */
  rolledOut?: true;
  /** What became of Cluster API's annotation that says which Machine to delete. */
  mark?: "added" | "removed";
  /** What became of the member label on a Machine, where it says that a NodeClaim has the Machine. */
  member?: "added" | "removed";
  /** What became of a finalizer of a Machine. */
  finalizer?: "added" | "removed";
  /** The status with which the API server refused it. */
  refused?: number;
  /** The fault killed the provider. */
  killed?: true;
  /** The fault cut off the reply to a write of the provider's that had been applied. */
  replyLost?: true;
  /** The status with which the fault refused a request of the provider's. */
  answered?: number;
  /** From here on, the test runs the provider of `--upgrade-from`, or the one under test. */
  replacedBy?: "earlier" | "own";
}

/** What the judge can read of a fault. */
export type FaultFacts = Pick<RecordedWrite, "killed" | "replyLost" | "answered" | "replacedBy">;

/** Such as `Machine/small-x7k2p`, or `Machine/team-b/small-x7k2p` outside the stack's own namespace. */
export function objectName(kind: string, metadata: { name: string; namespace?: string }): string {
  const { name, namespace } = metadata;
  return [kind, namespace !== machineNamespace && namespace, name].filter(Boolean).join("/");
}

export function clockTime(at: string): string {
  return at.slice(11, 23);
}

/** A line for each write, in columns. */
export function historyLines(writes: Write[]): string[] {
  const width = writes.reduce((most, { actor }) => Math.max(most, actor.length), 0);
  return writes.map(
    ({ at, actor, verb, object, change }) =>
      `${clockTime(at)}  ${actor.padEnd(width)}  ${verb.padEnd(6)}  ${object}: ${change}`,
  );
}

/** By how many replicas these writes scaled up in all, and by how many down. */
export function scaledBy(writes: RecordedWrite[]): { up: number; down: number } {
  const total = { up: 0, down: 0 };
  for (const { from, to } of writes.flatMap(({ scaled }) => scaled ?? []))
    total[to > from ? "up" : "down"] += Math.abs(to - from);
  return total;
}

/** The providers of an upgrade that had taken their turn by this time, in order. */
function turnsUntil(writes: RecordedWrite[], at?: string): RecordedWrite["replacedBy"][] {
  return writes.flatMap((write) => (!at || write.at <= at ? (write.replacedBy ?? []) : []));
}

/** Whether the earlier provider of an upgrade ran at this time, or else last. */
export function hadEarlierAt(writes: RecordedWrite[], at?: string): boolean {
  return turnsUntil(writes, at).at(-1) === "earlier";
}

/** Whether a test had the earlier provider of an upgrade, and not yet the one under test, at this time. */
export function isBeforeUpgrade(writes: RecordedWrite[], at?: string): boolean {
  return hadEarlierAt(writes, at) && !turnsUntil(writes, at).includes("own");
}
