import { sha256 } from "../../../lib/hash.ts";
import type { Conditioned } from "../../cluster/objects.ts";

/** What the history tells of an object, by names such as `replicas` and `label app`. */
export type Facts = Record<string, string>;

/** Any of the recorded kinds. */
export interface Recorded extends Conditioned {
  spec?: {
    replicas?: number;
    providerID?: string;
    unschedulable?: boolean;
    taints?: { key: string }[];
    template?: { spec?: object };
    rollout?: { after?: string; strategy?: { type?: string } };
  };
  status?: Conditioned["status"] & { providerID?: string; nodeName?: string; phase?: string };
}

const longestValue = 48;
const changesShown = 3;
/** Each repeats the whole object. */
const copies = [
  "kubectl.kubernetes.io/last-applied-configuration",
  "cluster.x-k8s.io/conversion-data",
];

export function factsOf({ metadata, spec = {}, status = {} }: Recorded): Facts {
  // A Go client drops the fraction of a second when it writes the object back.
  const rolloutAfter = spec.rollout?.after?.replace(/\.\d+/, "");
  const facts = [
    ["replicas", spec.replicas],
    // A change of this replaces the Machines.
    [
      "template",
      spec.template && sha256(JSON.stringify([spec.template.spec, rolloutAfter])).slice(0, 6),
    ],
    ["strategy", spec.rollout?.strategy?.type],
    ["providerID", spec.providerID ?? status.providerID],
    ["deletionTimestamp", metadata.deletionTimestamp && ""],
    ...Object.entries(metadata.annotations ?? {})
      .filter(([key]) => !copies.includes(key))
      .map(([key, value]) => [`annotation ${key}`, value]),
    ...Object.entries(metadata.labels ?? {}).map(([key, value]) => [`label ${key}`, value]),
    ...(metadata.finalizers ?? []).map((name) => [`finalizer ${name}`, ""]),
    ...(spec.taints ?? []).map(({ key }) => [`taint ${key}`, ""]),
    ["unschedulable", spec.unschedulable],
    ["nodeName", status.nodeName],
    ["phase", status.phase],
    ...(status.conditions ?? []).map(({ type, status }) => [`condition ${type}`, status]),
  ];
  return Object.fromEntries(
    facts
      .filter(([, value]) => value !== undefined && value !== null)
      .map(([name, value]) => [`${name}`, `${value}`]),
  );
}

/** The names of the facts that differ, the weightiest first. */
export function changedFacts(before: Facts, after: Facts): string[] {
  return Object.keys({ ...after, ...before }).filter((name) => before[name] !== after[name]);
}

/** Such as "replicas 1 → 2, +label app=web". */
export function describeChange(before: Facts, after: Facts): string {
  const short = (value: string): string =>
    value.replace(/\p{Cc}+/gu, " ").slice(0, longestValue) +
    (value.length > longestValue ? "…" : "");
  const changes = changedFacts(before, after).map((name) => {
    const [was, is] = [before[name], after[name]];
    if (is === undefined) return `-${name}`;
    if (was === undefined) return `+${name}${is && `=${short(is)}`}`;
    return `${name} ${short(was)} → ${short(is)}`;
  });
  const more = changes.length > changesShown ? [`and ${changes.length - changesShown} more`] : [];
  return [...changes.slice(0, changesShown), ...more].join(", ");
}
