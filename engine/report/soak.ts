import type { Report } from "../record/report.ts";
import type { TestResult } from "../record/results.ts";
import type { Table } from "./scale.ts";

function searchIn({
  tests,
}: Report): (TestResult & Required<Pick<TestResult, "soak">>) | undefined {
  return tests.flatMap(({ soak, ...test }) => (soak ? { ...test, soak } : [])).at(-1);
}

/** What the soak covered, and how its cases ended. */
export function soakRemarks(report: Report): string[] {
  const search = searchIn(report);
  if (!search) return [];
  const { cases, passed, failures, steps, pairs } = search.soak;
  const share = (counts: Record<string, number>): string =>
    `${Object.values(counts).filter(Boolean).length} of ${Object.keys(counts).length}`;
  const untried = Object.keys(steps).filter((kind) => !steps[kind]);
  const tally = Object.entries(failures).map(([kind, count]) => `${kind} ${count}`);
  return [
    `The soak ran ${cases} case(s) of seed ${search.seed}, and ${passed} passed. They exercised ${share(steps)} kinds of step and fault, and ${share(pairs)} pairs of them.`,
    ...(untried.length > 0 ? [`Not exercised: ${untried.join(", ")}.`] : []),
    ...(tally.length > 0
      ? [`Its failing cases, of which the first of each kind is listed: ${tally.join(", ")}.`]
      : []),
  ];
}

export function soakTables(report: Report): Table[] {
  const { steps, pairs = {} } = searchIn(report)?.soak ?? {};
  if (!steps) return [];
  const partnersOf = (kind: string): string =>
    Object.entries(pairs)
      .map(([pair, count]) => ({ both: pair.split(" + "), count }))
      .filter(({ both, count }) => count > 0 && both.includes(kind))
      .map(({ both, count }) => `${both.find((each) => each !== kind)} ${count}`)
      .join(", ");
  return [
    {
      id: "soak",
      caption: "In how many cases each kind of step took effect, and met each other kind:",
      header: ["Step", "Cases", "Met"],
      rows: Object.entries(steps).map(([kind, count]) => [kind, count, partnersOf(kind)]),
    },
  ];
}

/** The steps of one of the soak's cases, as short as they are known. */
export function stepsInBrief({ shrunk, steps }: Partial<TestResult>): string | undefined {
  const indented = (text: string): string => text.trimEnd().replace(/^/gm, "  ");
  if (!shrunk) return steps && `Its steps:\n${indented(steps)}`;
  const { file, text, originalSteps, reproduced, replays, isComplete } = shrunk;
  const sentences = [
    `${file} has ${shrunk.steps} step(s), where this case has ${originalSteps}.`,
    !isComplete && "Not every cut was tried.",
    replays > 0 ? `It reproduced in ${reproduced} of ${replays} replays:` : "It was not replayed:",
  ];
  return `${sentences.filter(Boolean).join(" ")}\n${indented(text)}`;
}
