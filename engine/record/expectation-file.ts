import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { badInputWith } from "../../lib/errors.ts";
import { explain } from "../../lib/settings/explain.ts";
import { scenarios } from "../../lib/settings/index.ts";
import { scenarioExtension } from "../../lib/settings/lists.ts";
import { parseYaml, readUserFile } from "../../lib/settings/user-files.ts";
import { anyScenario, type Bug, bugSchema, canonical, parseTestName } from "./bugs.ts";
import { commandScenario, invariants } from "./record.ts";
import { earlierEntrySchema, earlierSections, upgradeEntry } from "./upgrade.ts";

export const maxFileMiB = 1;

const earlierEntries = z.array(earlierEntrySchema).nullish();
const fileSchema = z.strictObject({
  formatVersion: z
    .literal(
      [1, "1", 2, "2", 3, "3"],
      "this release reads formats 1 to 3; a later one needs a newer rig",
    )
    .optional(),
  bugs: z.array(bugSchema).nullish(),
  specs: earlierEntries,
  scenarios: earlierEntries,
  invariants: earlierEntries,
});

/** The order in which a document's entries become bugs. */
export const sections = ["bugs", ...earlierSections] as const;

/** The bugs in every document of the file. Without `specs`, the names of core's specs go unchecked. */
export function readExpectations(path: string, specs?: string[]): Bug[] {
  const keysAt = (at: string): string[] =>
    Object.keys((!at ? fileSchema : at.startsWith("bugs") ? bugSchema : earlierEntrySchema).shape);
  const bugs: Bug[] = [];
  for (const document of parseYaml(readUserFile(path, maxFileMiB), path)) {
    const { data, error } = fileSchema.safeParse(document ?? {}, { reportInput: true });
    if (error) throw refusal(path, explain(error, document, keysAt));
    bugs.push(...(data.bugs ?? []));
    for (const section of earlierSections)
      for (const entry of data[section] ?? []) bugs.push(upgradeEntry(section, entry, bugs));
  }
  const problems = [...bugs.flatMap((bug) => mistakesIn(bug, specs)), ...repeatsIn(bugs)];
  if (problems.length > 0) throw refusal(path, problems);
  return bugs;
}

function mistakesIn(bug: Bug, specs: string[] | undefined): string[] {
  const { shownBy = [], flakyIn = [], causes = [], shownAs = [], message } = bug;
  const tests = [...shownBy, ...flakyIn].map(parseTestName);
  const unknown = (name: string, known: readonly string[], rule: string): string | false =>
    !known.some((each) => canonical(each) === canonical(name)) &&
    `"${name}" ${rule}. Did you mean "${closest(name, known)}"?`;
  const ofTests = tests.map(({ scenario, name }) => {
    // A scenario of the user's has its file's name, and need not be part of every run.
    if (scenario === anyScenario || scenarioExtension.test(scenario)) return false;
    if (canonical(scenario) === "core" && name && specs)
      return unknown(name, specs, "matches no spec");
    return unknown(
      scenario,
      [...scenarios, commandScenario],
      'is no scenario, and a test is written "SCENARIO: NAME"',
    );
  });
  return [
    ...ofTests,
    ...(bug.invariants ?? []).map((name) => unknown(name, invariants, "is no invariant")),
    tests.length + causes.length === 0 && "it covers nothing. Give it shownBy or causes.",
    tests.length === 0 &&
      Boolean(shownAs.length || message || bug.invariants) &&
      "shownAs, message and invariants apply to a bug's own tests. Give it shownBy or flakyIn.",
  ].flatMap((mistake) => (mistake ? `${bug.name}: ${mistake}` : []));
}

function repeatsIn(bugs: Bug[]): string[] {
  const seen = new Set<string>();
  return bugs.flatMap(({ name, shownBy, flakyIn, causes, shownAs, message, invariants }) => {
    const scope = JSON.stringify([shownBy, flakyIn, causes, shownAs, message, invariants]);
    const keys = [name, scope].map(canonical);
    const isRepeat = keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isRepeat ? `${name}: its name, or what it covers, is listed twice. Keep one.` : [];
  });
}

function refusal(path: string, problems: string[]): Error {
  return badInputWith(`${path} is not a valid expectation file:`, problems);
}
