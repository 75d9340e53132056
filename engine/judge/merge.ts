import { badInput } from "../../lib/errors.ts";
import type { Report } from "../report/report.ts";
import { faultOfReport, gravest, verdictOf } from "./verdict.ts";

/** One report from those of a run's shards. A shard that failed makes it fail; otherwise a missing one is an error. */
export function merged(parts: Report[]): Report {
  const [first] = parts;
  if (!first) throw badInput("There is no report to merge. Name each shard's folder.");
  const identity = ({ subject, shard }: Report): string =>
    [subject.name, subject.sha256?.slice(0, 12), `${shard?.count ?? "no"} shards`]
      .filter(Boolean)
      .join(", ");
  const other = parts.find((part) => identity(part) !== identity(first));
  if (other) {
    throw badInput(
      `These reports are of different runs: (${identity(first)}) and (${identity(other)}). Merge the shards of one.`,
    );
  }
  const count = first.shard?.count ?? 0;
  const errors = parts.flatMap(({ error, stack }) => (error ? `${stack}: ${error}` : []));
  const faults = parts.map(faultOfReport);
  for (let index = 1; index <= count; index++) {
    const found = parts.filter(({ shard }) => shard?.index === index).length;
    if (found > 1) throw badInput(`Shard ${index}/${count} is given ${found} times. Give it once.`);
    if (found === 1) continue;
    errors.push(`Shard ${index}/${count} has no report.`);
    faults.push("rig");
  }
  const longest = (step: keyof Report["timings"]): number | null => {
    const times = parts.flatMap(({ timings }) => timings[step] ?? []);
    return times.length > 0 ? Math.max(...times) : null;
  };
  const findings = {
    tests: parts.flatMap(({ tests }) => tests),
    violations: parts.flatMap(({ violations }) => violations),
    error: errors.join("\n") || undefined,
  };
  return {
    ...first,
    ...findings,
    ...verdictOf(gravest(faults)),
    stack: parts.map(({ stack }) => stack).join(", "),
    shard: undefined,
    scale: parts.find(({ scale }) => scale)?.scale,
    timings: {
      upSeconds: longest("upSeconds"),
      testSeconds: longest("testSeconds"),
      destroySeconds: longest("destroySeconds"),
    },
  };
}
