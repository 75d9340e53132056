import type { Culprit } from "../../lib/errors.ts";
import type { Scenario, Settings } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import type { Feature, FeatureName } from "./features.ts";
import type { RunRecord } from "./record.ts";
import type { TestResult, Violation } from "./results.ts";
import type { ScaleResult } from "./scale.ts";
import type { Versions } from "./versions.ts";

export type Verdict = "pass" | "fail" | "error";

/** What chose the tests, as a report gives it. What concerns specs is absent unless `core` is a scenario. */
export interface SelectionSummary {
  scenarios: Scenario[];
  specs?: Settings["specs"];
  focus?: string;
  skip?: string;
  /** How many specs the suite has, how many were selected in all shards, and how many ran. */
  total?: number;
  selected?: number;
  ran?: number;
}

/** Such as "scale and core; 1 of 99 specs, focus Drift". */
export function describeSelection(summary: SelectionSummary): string {
  const { scenarios, specs, focus, skip, total, selected, ran = selected } = summary;
  const names = new Intl.ListFormat("en-GB").format(scenarios);
  if (total === undefined)
    return `${names}${focus ? `, focus ${focus}` : ""}; none of core's specs`;
  const ofSpecs = [
    `${ran} of ${total} specs`,
    ran !== selected && `of ${selected} selected`,
    specs === "quick" && "the quick set (--specs all has the rest)",
    focus && `focus ${focus}`,
    skip && `skip ${skip}`,
  ];
  return `${names}; ${ofSpecs.filter(Boolean).join(", ")}`;
}

/** How a run compares with an earlier report, or with a second provider. Only tests that both ran count. */
export interface Comparison {
  with: Pick<Subject, "name" | "commit" | "sha256">;
  violations: { invariant: string; before: number; after: number }[];
  /** `before` and `after` have a value for each round. `ratio` is of their medians. */
  timings: { what: string; before: number[]; after: number[]; ratio: number }[];
  /** They worked before, and now do not. */
  lostFeatures?: FeatureName[];
  /** Where the two stacks ran different releases, each as before and now. */
  otherVersions?: string[];
}

/** What a run showed of one entry of the expectation file. */
export interface BugStatus {
  name: string;
  reason: string;
  link?: string;
  status: "seen" | "fixed" | "not seen";
  /** What it excused. */
  failures: number;
  violations: number;
}

/** Which run a report is of, with its record. The rest of a report follows from this. */
export interface SavedRun {
  formatVersion: 1;
  subject: Subject;
  /** The earlier provider of the scenario `upgrade`. */
  upgradeFrom?: Subject;
  /** Absent in a report of an earlier release. */
  versions?: Versions;
  stack: string;
  startedAt: string;
  /** Which of core's suites ran, and from what release or checkout. */
  suite?: string;
  shard?: { index: number; count: number };
  selection?: SelectionSummary;
  warnings?: string[];
  /** With `--blame`: what differs on the control's side, besides the provider. */
  control?: { differences: string[] };
  /** Null for a step that was not part of the command. */
  timings: Record<"upSeconds" | "testSeconds" | "destroySeconds", number | null>;
  record: RunRecord;
}

export interface Report extends SavedRun {
  verdict: Verdict;
  /** Whose fault it is that the run did not pass. */
  fault?: Culprit;
  /** Why the run ended early, or shows too little. */
  error?: string;
  tests: TestResult[];
  violations: Violation[];
  bugs?: BugStatus[];
  comparison?: Comparison;
  features?: Feature[];
  scale?: ScaleResult;
}

/** What a report is about if none of its tests involves a provider. */
export const platformOnly: Subject = {
  name: "the platform alone",
  source: "built-in",
  karpenterVersion: "none",
  selfTest: true,
  warnings: [],
};
