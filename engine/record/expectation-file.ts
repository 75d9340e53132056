import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { badInput } from "../../lib/errors.ts";
import { commandScenario, invariants } from "./results.ts";
import { explain } from "../../lib/settings/explain.ts";
import { scenarios } from "../../lib/settings/index.ts";
import { scriptExtension } from "../../lib/settings/lists.ts";
import { parseYaml, readUserFile } from "../../lib/settings/user-files.ts";

const maxFileMiB = 1;
export const formatVersion = 2;

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text, "s"));
  } catch {
    return false;
  }
}

const name = z.string("give the name as a report shows it").trim().min(1).max(1000);

const entrySchema = z.strictObject({
  name,
  tests: z
    .union([name.transform((only) => [only]), z.array(name).min(1)], "name tests or scenarios")
    .optional(),
  message: z.string().max(1000).refine(isPattern, "give a regular expression").optional(),
  max: z.coerce.number("use a whole number").int().min(1).optional(),
  expect: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["failure", "flaky"]))
    .default("failure"),
  reason: z.string("say why").trim().min(1, "say why"),
  link: z.url({ protocol: /^https?$/, error: "give an http or https address" }).nullish(),
});
const entries = z.array(entrySchema).nullish();

const fileSchema = z.strictObject({
  formatVersion: z
    .literal([1, "1", 2, "2"], "this release reads formats 1 and 2; a later one needs a newer rig")
    .optional(),
  specs: entries,
  scenarios: entries,
  invariants: entries,
});

export const sections = ["specs", "scenarios", "invariants"] as const;
export type Entry = z.output<typeof entrySchema>;
export type Expectations = Record<(typeof sections)[number], Entry[]>;

export const noExpectations: Expectations = { specs: [], scenarios: [], invariants: [] };

/** Every document of the file, as one. */
export function readExpectations(path: string): Expectations {
  const keysAt = (at: string): string[] => Object.keys((at ? entrySchema : fileSchema).shape);
  const documents = parseYaml(readUserFile(path, maxFileMiB), path).map((document) => {
    const parsed = fileSchema.safeParse(document ?? {}, { reportInput: true });
    if (!parsed.success) throw refusal(path, explain(parsed.error, document, keysAt));
    return parsed.data;
  });
  const all = sections.map((section) => [
    section,
    documents.flatMap((each) => each[section] ?? []),
  ]);
  return Object.fromEntries(all) as Expectations;
}

/** The invariants that an entry of this name stands for. */
export function invariantNames(name: string): string[] {
  return name === "counts-agree"
    ? [name, "machine-leaked", "node-orphaned", "slow-to-settle"]
    : [name];
}

/** Names that differ only in case or spacing are the same. */
export function canonical(name: string): string {
  return name.replace(/\s+/g, " ").trim().toLowerCase();
}

/** The entries, with their names spelt as the reports do. Without `specs`, the specs go unchecked. */
export function matchExpectations(path: string, specs: string[] | undefined): Expectations {
  const file = readExpectations(path);
  // A scenario of the user's has its file's name, and need not be part of every run.
  const own = file.scenarios.map(({ name }) => name).filter((name) => scriptExtension.test(name));
  const builtIn = scenarios.filter((name) => name !== "core");
  const known = { specs, scenarios: [...builtIn, commandScenario, ...own], invariants };
  const problems: string[] = [];
  const matched = sections.map((section) => {
    const names: readonly string[] | undefined = known[section];
    const byCanonical = new Map(names?.map((name) => [canonical(name), name]));
    const seen = new Set<string>();
    const named = file[section].map((entry) => {
      const name = byCanonical.get(canonical(entry.name));
      const key = JSON.stringify([name, entry.tests, entry.message]);
      if (names && !name) {
        problems.push(
          `${section}: "${entry.name}" matches nothing. Did you mean "${closest(entry.name, names)}"?`,
        );
      } else if (name && seen.has(key)) {
        problems.push(`${section}: "${name}" is listed twice. Keep one.`);
      }
      seen.add(key);
      return { ...entry, name: name ?? entry.name };
    });
    return [section, named];
  });
  if (problems.length > 0) throw refusal(path, problems);
  return Object.fromEntries(matched) as Expectations;
}

function refusal(path: string, problems: string[]): Error {
  const shown = 20;
  const more = problems.length > shown ? [`… and ${problems.length - shown} more.`] : [];
  return badInput(
    [`${path} is not a valid expectation file:`, ...problems.slice(0, shown), ...more].join(
      "\n  - ",
    ),
  );
}
