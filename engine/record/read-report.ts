import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { badInput, culprits, messageOf } from "../../lib/errors.ts";
import { explain } from "../../lib/settings/explain.ts";
import { readUserFile } from "../../lib/settings/user-files.ts";
import { bugSchema } from "./bugs.ts";
import { isCause } from "./causes.ts";
import { invariants, type RunRecord } from "./record.ts";
import type { Report } from "./report.ts";
import { outcomes } from "./results.ts";
import { upgradeReport } from "./upgrade.ts";

const maxReportMiB = 64;

const violation = z.looseObject({ invariant: z.enum(invariants), message: z.string() });
const place = { scenario: z.string(), name: z.string(), seconds: z.number() };
const cause = z.string().refine(isCause, "this release does not know that cause").optional();
const testRecords = z.array(
  z.looseObject({
    ...place,
    ending: z.enum(["ran", "skipped", "not-run"]),
    errors: z.array(z.looseObject({ message: z.string(), cause })),
    violations: z.array(violation.extend({ cause })),
    writes: z.array(z.looseObject({ at: z.string(), object: z.string() })),
  }),
);
const recordSchema = z.looseObject({
  tests: testRecords,
  errors: z.array(z.looseObject({ fault: z.enum(culprits), message: z.string() })),
  bugs: z.array(bugSchema),
  earlier: z.looseObject({ tests: testRecords }).optional(),
  reruns: z.looseObject({ provider: testRecords, control: testRecords }).optional(),
});

/** What the commands that read a report rely on. Other fields pass through. */
const reportSchema = z.looseObject({
  formatVersion: z.literal(1, "this release reads format 1; a later one needs a newer rig"),
  verdict: z.enum(["pass", "fail", "error"]),
  fault: z.enum(culprits).optional(),
  subject: z.looseObject({
    name: z.string(),
    karpenterVersion: z.string(),
    warnings: z.array(z.string()).default([]),
  }),
  tests: z.array(
    z.looseObject({
      ...place,
      outcome: z.enum(outcomes),
      reason: z.string().optional(),
    }),
  ),
  violations: z.array(violation),
  versions: z
    .looseObject({ kubernetes: z.string(), kubelet: z.string(), clusterApi: z.string() })
    .optional(),
  record: recordSchema.optional(),
  shard: z.object({ index: z.int().min(1), count: z.int().min(1).max(99) }).optional(),
  timings: z.looseObject({}),
});

/** The path of a report, given that or the folder that holds it. */
export function reportPath(given: string): string {
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? join(given, "report.json") : given;
}

/** Whether a run got far enough to write a report into this folder. */
export function hasReport(folder: string): boolean {
  return existsSync(join(folder, "report.json"));
}

export function readReport(given: string): Report {
  const path = reportPath(given);
  const text = readUserFile(path, maxReportMiB);
  const refuse = (cause: string): Error =>
    badInput(`${path} is not a report.json of the rig's. Name one, or its folder.\n  - ${cause}`);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const parsed = reportSchema.safeParse(content, { reportInput: true });
  if (!parsed.success)
    throw refuse(
      explain(parsed.error, content, () => [])
        .slice(0, 5)
        .join("\n  - "),
    );
  const report = parsed.data as unknown as Omit<Report, "record"> & Partial<Report>;
  return report.record ? { ...report, record: report.record } : upgradeReport(report);
}

/** A saved run, as a later one is compared with it. */
export function readBaseline(path: string): RunRecord["earlier"] {
  const { subject, versions, record } = readReport(path);
  return { subject, versions, tests: record.tests };
}
