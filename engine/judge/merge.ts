import { badInput } from "../../lib/errors.ts";
import { joined, type Recording, type RunRecord } from "../record/record.ts";
import { describeSelection, type Report, type SavedRun } from "../record/report.ts";
import { versionDifferences } from "../record/versions.ts";

/** One run from its shards. With `isWhole`, a shard that is missing is an error of that run. */
export function merged(parts: Report[], isWhole = true): SavedRun {
  const [first] = parts;
  if (!first) throw badInput("There is no report to merge. Name each shard's folder.");
  refuseStrangers(first, parts);
  const count = first.shard?.count ?? 0;
  const recordings = parts.map(({ record, stack, shard: { index: shard } = {} }): Recording => ({
    tests: record.tests.map((test) => ({ shard, ...test })),
    errors: record.errors.map((error) => ({
      shard,
      ...error,
      message: `${stack}: ${error.message}`,
    })),
  }));
  for (let shard = 1; shard <= count; shard++) {
    const found = parts.filter((part) => part.shard?.index === shard).length;
    if (found > 1) throw badInput(`Shard ${shard}/${count} is given ${found} times. Give it once.`);
    const message = `Shard ${shard}/${count} has no report.`;
    if (found === 0 && isWhole)
      recordings.push({ tests: [], errors: [{ shard, fault: "rig", message }] });
  }
  const longest = (step: keyof Report["timings"]): number | null => {
    const times = parts.flatMap(({ timings }) => timings[step] ?? []);
    return times.length > 0 ? Math.max(...times) : null;
  };
  const { formatVersion, subject, upgradeFrom, versions, startedAt, suite, selection } = first;
  const bugs = parts.flatMap(({ record }) => record.bugs);
  return {
    ...{ formatVersion, subject, upgradeFrom, versions, startedAt, suite, selection },
    stack: parts.map(({ stack }) => stack).join(", "),
    warnings: [...new Set(parts.flatMap(({ warnings = [] }) => warnings))],
    control: parts.find(({ control }) => control)?.control,
    timings: {
      upSeconds: longest("upSeconds"),
      testSeconds: longest("testSeconds"),
      destroySeconds: longest("destroySeconds"),
    },
    record: {
      ...joined(recordings),
      bugs: [...new Map(bugs.map((bug) => [JSON.stringify(bug), bug])).values()],
      earlier: joinedEarlier(parts),
      reruns: joinedReruns(parts),
    },
  };
}

/** Shards have each the whole baseline, or each a part of the second provider's tests. */
function joinedEarlier(parts: Report[]): RunRecord["earlier"] {
  const all = parts.flatMap(({ record }) => record.earlier ?? []);
  const distinct = new Map(all.map(({ tests }) => [JSON.stringify(tests), tests]));
  return all[0] && { ...all[0], tests: [...distinct.values()].flat() };
}

function joinedReruns(parts: Report[]): RunRecord["reruns"] {
  const all = parts.flatMap(({ record }) => record.reruns ?? []);
  return (
    all[0] && {
      ...all[0],
      provider: all.flatMap(({ provider }) => provider),
      control: all.flatMap(({ control }) => control),
    }
  );
}

const aspects: Record<string, (report: Report) => string | undefined> = {
  providers: ({ subject }) => subject.name,
  binaries: ({ subject }) => subject.sha256,
  suites: ({ suite }) => suite,
  selections: ({ selection }) => selection && describeSelection({ ...selection, ran: undefined }),
  "numbers of shards": ({ shard }) => shard && `${shard.count}`,
};

/** The reports, with the shards of each run together. */
export function byRun<T extends { report: Report }>(parts: T[]): T[][] {
  const runs: T[][] = [];
  for (const part of parts) {
    const { report } = part;
    const isSibling = ({ report: other }: T): boolean =>
      other.shard?.index !== report.shard?.index &&
      versionDifferences(other.versions, report.versions).length === 0 &&
      Object.values(aspects).every((of) => of(other) === of(report));
    const run = runs.find((each) => each.every(isSibling));
    if (run) run.push(part);
    else runs.push([part]);
  }
  return runs;
}

function refuseStrangers(first: Report, parts: Report[]): void {
  for (const [aspect, of] of Object.entries(aspects)) {
    const other = parts.find((part) => of(part) !== of(first));
    if (!other) continue;
    throw badInput(
      `These reports are of different ${aspect}: (${of(first) ?? "none"}) and (${of(other) ?? "none"}). Merge the shards of one run.`,
    );
  }
  const [versions] = parts.flatMap((one) =>
    parts.flatMap((other) => versionDifferences(one.versions, other.versions)),
  );
  if (versions)
    throw badInput(
      `These reports are of different versions: ${versions}. Merge the shards of one run.`,
    );
  if (parts.length > 1 && !first.shard)
    throw badInput(
      `These ${parts.length} reports are each of a whole run, and only shards can be merged. Run with --shard, or give them to \`rig judge\`.`,
    );
}
