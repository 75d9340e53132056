import { z } from "zod";
import { nearest } from "../../lib/settings/explain.ts";
import { type Cause, causeNames, isCause } from "./causes.ts";

export const formatVersion = 3;
export const maxPatternLength = 20_000;

/** Names that differ only in case or spacing are the same. */
export function canonical(name: string): string {
  return name.replace(/\s+/g, " ").trim().toLowerCase();
}

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text, "s"));
  } catch {
    return false;
  }
}

/** A list, or its one entry alone. */
export function oneOrMore<T>(entry: z.ZodType<T>): z.ZodType<T[] | undefined> {
  return z.preprocess(
    (given) => (given === null ? undefined : given === undefined ? given : [given].flat()),
    z.array(entry).optional(),
  );
}

const name = z.string("give the name as a report shows it").trim().min(1).max(1000);

/** Unquoted, YAML reads `races: a name` as a map with one key. */
const testName = z.preprocess(
  (given) => (given instanceof Object ? Object.entries(given).flat().join(": ") : given),
  name,
);

const cause = name
  .transform((text) => text.replace(/^panic-in-|^.*/i, (code) => code.toLowerCase()))
  .refine((text) => text !== "unknown", "no cause excuses what is unknown; list its test instead")
  .refine(isCause, {
    error({ input }) {
      const meant = nearest(input as string, causeNames);
      return `name a cause as a report does${meant ? `, such as ${meant}` : ""}`;
    },
  }) as z.ZodType<Cause>;

/** The fields that every format has. */
export const commonFields = {
  name,
  reason: z.string("say why").trim().min(1, "say why"),
  link: z.url({ protocol: /^https?$/, error: "give an http or https address" }).nullish(),
  message: z
    .string()
    .max(maxPatternLength)
    .refine(isPattern, "give a regular expression")
    .optional(),
  max: z.coerce.number("use a whole number").int().min(1).optional(),
};

export const bugSchema = z.strictObject({
  ...commonFields,
  /** The tests that fail every time while it lives. */
  shownBy: oneOrMore(testName),
  /** The tests that it fails now and then. */
  flakyIn: oneOrMore(testName),
  /** What it may do in any test. */
  causes: oneOrMore(cause),
  /** What it may do in its own tests alone. */
  shownAs: oneOrMore(cause),
  /** In its own tests it covers violations of these, whatever their cause, and no failure. */
  invariants: oneOrMore(name),
});

/** One entry of an expectation file. */
export type Bug = Pick<z.output<typeof bugSchema>, "name" | "reason"> &
  Partial<z.output<typeof bugSchema>>;

/** Stands for any scenario. */
export const anyScenario = "*";

/** The parts of `races: a name`. With no name, it stands for the whole scenario. */
export function parseTestName(text: string): { scenario: string; name?: string } {
  const [, scenario = "", name] = /^(.*?)(?:\s*:\s*(.*))?$/s.exec(text) ?? [];
  return { scenario, name };
}

export function namesTest(text: string, test: { scenario: string; name: string }): boolean {
  const { scenario, name } = parseTestName(canonical(text));
  return (
    [anyScenario, canonical(test.scenario)].includes(scenario) &&
    (name === undefined || name === canonical(test.name))
  );
}

export function describeBug({ name, reason, link }: Bug): string {
  return `Known bug ${name}: ${reason}${link ? ` (${link})` : ""}`;
}

/** A short name from these words that no other bug has. */
export function freshBugName(words: string, others: Bug[]): string {
  const parts = words.toLowerCase().match(/[\p{L}\d]+/gu) ?? ["bug"];
  const stem = parts.slice(0, 6).join("-").slice(0, 80);
  const taken = new Set(others.map(({ name }) => canonical(name)));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}
