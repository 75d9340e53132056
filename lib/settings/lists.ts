// Settings that are lists, and whose entries may be paths.
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { badInput } from "../errors.ts";
import { projectRoot } from "../paths.ts";
import { parseYaml, readUserFile } from "./user-files.ts";

/** A built-in scenario is a file of `tests/e2e`, and has its name. */
export const scenarios: string[] = readdirSync(join(projectRoot, "tests", "e2e"))
  .filter((file) => file.endsWith(".e2e.ts"))
  .map((file) => basename(file, ".e2e.ts"));

export const scriptExtension = /\.m?[jt]s$/;
export const stepsExtension = /\.steps\.ya?ml$/i;
/** Of any file that can be a scenario of the user's. */
export const scenarioExtension = new RegExp(
  `${scriptExtension.source}|${stepsExtension.source}`,
  "i",
);

const maxFileMiB = 1;

export function commaList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Pulumi hands lists and maps to a program as JSON text. Other text stays as it is. */
export function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The setting `tests`, with each file or folder in it made absolute. A built-in name comes first. */
export function withScenarioPaths(tests: unknown, baseDir: string): unknown {
  const parsed = fromJson(tests);
  const entries = typeof parsed === "string" ? commaList(parsed) : parsed;
  const isPath = (entry: unknown): entry is string =>
    typeof entry === "string" &&
    !scenarios.includes(entry.toLowerCase()) &&
    (/\/|\.\w+$/.test(entry) || (entry !== "" && existsSync(resolve(baseDir, entry))));
  if (!Array.isArray(entries) || !entries.some(isPath)) return tests;
  return entries.map((entry: unknown) => (isPath(entry) ? resolve(baseDir, entry) : entry));
}

function isFileName(value: unknown): value is string {
  return typeof value === "string" && /^[^\s[{][^\n\r]*$/.test(value) && !value.includes(": ");
}

/** The setting `shapes` or `overlays`, with each file's name made absolute. */
export function withListPaths(list: unknown, baseDir: string): unknown {
  const absolute = (entry: unknown): unknown =>
    isFileName(entry) ? resolve(baseDir, entry) : entry;
  const entries = fromJson(list);
  return Array.isArray(entries) && entries.some(isFileName)
    ? entries.map(absolute)
    : absolute(list);
}

/** The entries of such a setting: those given in place, as JSON or YAML, and those in its files. */
export function entriesOf(setting: string, list: unknown): unknown[] {
  const spread = (value: unknown): unknown[] => {
    const { kind, items } = Object(value) as { kind?: unknown; items?: unknown };
    return [/List$/.test(String(kind)) ? items : (value ?? [])].flat();
  };
  const given = typeof list === "string" && !isFileName(list) ? parseYaml(list, setting) : [list];
  return given
    .flatMap(spread)
    .flatMap((entry) => (isFileName(entry) ? documentsIn(entry).flatMap(spread) : [entry]));
}

function documentsIn(file: string): unknown[] {
  const documents = parseYaml(readUserFile(file, maxFileMiB), file);
  // A failed export leaves such a file.
  if (documents.every((each) => each === null))
    throw badInput(`${file} is empty. Write its entries, or [] for none.`);
  return documents;
}
