import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { badInput, culprits, messageOf } from "../../lib/errors.ts";
import { invariants, outcomes } from "./results.ts";
import { explain } from "../../lib/settings/explain.ts";
import { readUserFile } from "../../lib/settings/user-files.ts";
import type { Report } from "../report/report.ts";

const maxReportMiB = 64;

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
      scenario: z.string(),
      name: z.string(),
      outcome: z.enum(outcomes),
      seconds: z.number(),
      reason: z.string().optional(),
    }),
  ),
  violations: z.array(z.looseObject({ invariant: z.enum(invariants), message: z.string() })),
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
  return parsed.data as unknown as Report;
}
