import type { BugStatus, Report } from "../record/report.ts";

export const bugHeader = ["Known bug", "In this run", "Reason"];

export function describeStatus({ status, failures, violations }: BugStatus): string {
  const excused = [
    failures && `${failures} failure(s)`,
    violations && `${violations} violation(s)`,
  ];
  return status === "seen" ? `excused ${excused.filter(Boolean).join(" and ")}` : status;
}

/** The known bugs that excused something, or are fixed. */
export function bugRows({ bugs = [] }: Report): string[][] {
  return bugs
    .filter(({ status }) => status !== "not seen")
    .map((bug) => [
      bug.name,
      describeStatus(bug),
      bug.link ? `${bug.reason} (${bug.link})` : bug.reason,
    ]);
}
