import { badInput } from "../../lib/errors.ts";
import { sum } from "../../lib/host/usage.ts";
import type { Report } from "../report/report.ts";
import { describeSelection } from "../run/selection.ts";
import { faultOfReport, gravest, verdictOf } from "./verdict.ts";

/** One report from those of a run's shards. A shard that failed makes it fail; otherwise a missing one is an error. */
export function merged(parts: Report[]): Report {
  const [first] = parts;
  if (!first) throw badInput("There is no report to merge. Name each shard's folder.");
  refuseStrangers(first, parts);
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
    selection: first.selection && {
      ...first.selection,
      ran: first.selection.total && sum(parts.map(({ selection }) => selection?.ran ?? 0)),
    },
    warnings: [...new Set(parts.flatMap(({ warnings = [] }) => warnings))],
    control: parts.find(({ control }) => control)?.control,
    comparison: undefined,
    scale: parts.find(({ scale }) => scale)?.scale,
    timings: {
      upSeconds: longest("upSeconds"),
      testSeconds: longest("testSeconds"),
      destroySeconds: longest("destroySeconds"),
    },
  };
}

function refuseStrangers(first: Report, parts: Report[]): void {
  const aspects: Record<string, (report: Report) => string | undefined> = {
    providers: ({ subject }) => subject.name,
    binaries: ({ subject }) => subject.sha256,
    suites: ({ suite }) => suite,
    selections: ({ selection }) => selection && describeSelection({ ...selection, ran: undefined }),
    "numbers of shards": ({ shard }) => shard && `${shard.count}`,
  };
  for (const [aspect, of] of Object.entries(aspects)) {
    const other = parts.find((part) => of(part) !== of(first));
    if (!other) continue;
    throw badInput(
      `These reports are of different ${aspect}: (${of(first) ?? "none"}) and (${of(other) ?? "none"}). Merge the shards of one run.`,
    );
  }
  const runs = parts.map(
    ({ stack, startedAt, shard }) =>
      `${stack}${shard ? `, shard ${shard.index},` : ""} from ${startedAt}`,
  );
  const repeated = runs.find((run, index) => runs.indexOf(run) !== index);
  if (!repeated) return;
  const times = runs.filter((run) => run === repeated).length;
  throw badInput(`The report of ${repeated} is given ${times} times. Give it once.`);
}
