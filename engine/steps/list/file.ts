// Reads and writes *.steps.yaml files.
import { basename } from "node:path";
import { type Document, isNode, LineCounter, stringify } from "yaml";
import type { z } from "zod";
import { badInput, badInputWith } from "../../../lib/errors.ts";
import { explain, nearest } from "../../../lib/settings/explain.ts";
import { stepsExtension } from "../../../lib/settings/lists.ts";
import { parseDocuments, readUserFile, valueOf } from "../../../lib/settings/user-files.ts";
import { mistakeAfter } from "./order.ts";
import {
  documentSchema,
  inOwnCase,
  type Step,
  stepFields,
  type StepKind,
  type StepList,
  stepsFormatVersion,
} from "./schema.ts";

const maxFileMiB = 1;
const mostTests = 100;
const kinds = Object.keys(stepFields);

type Path = readonly PropertyKey[];
/** Takes note of a mistake, at a path in the document. */
type Report = (path: Path, message: string) => void;

/** A test for each of the file's documents. */
export function readStepsFile(path: string): (StepList & { name: string })[] {
  const lines = new LineCounter();
  const documents = parseDocuments(readUserFile(path, maxFileMiB), path, lines).filter(
    (document) => valueOf(document) !== null,
  );
  if (documents.length === 0 || documents.length > mostTests)
    throw badInput(
      `tests: ${path}:1 holds ${documents.length} documents. Give it 1 to ${mostTests}, each with the key steps.`,
    );
  const mistakes: string[] = [];
  const stem = basename(path).replace(stepsExtension, "");
  const tests = documents.flatMap((document, index) => {
    const list = listIn(valueOf(document), (at, message) =>
      mistakes.push(`${path}:${lines.linePos(offsetOf(document, at)).line}: ${message}`),
    );
    const byDefault = documents.length > 1 ? `${stem} ${index + 1}` : stem;
    return list ? { ...list, name: list.name ?? byDefault } : [];
  });
  if (mistakes.length === 0) return tests;
  throw badInputWith(`tests: ${path} is not a valid steps file:`, mistakes);
}

/** Where the deepest node on this path begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of [...path, undefined]) {
    if (!isNode(node)) break;
    offset = node.range?.[0] ?? offset;
    const { items = [] } = node as { items?: { key?: unknown; value?: unknown }[] };
    const pair = items.find((item) => inOwnCase(String(item?.key), [String(key)]) === key);
    if (isNode(pair?.key)) offset = pair.key.range?.[0] ?? offset;
    node = typeof key === "number" ? items[key] : pair?.value;
  }
  return offset;
}

function isMap(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && !Array.isArray(value);
}

/** Takes keys in any letter case. */
function parsed<T extends z.ZodObject>(
  schema: T,
  given: unknown,
  report: Report,
): z.output<T> | undefined {
  const keys = Object.keys(schema.shape);
  const input = isMap(given)
    ? Object.fromEntries(
        Object.entries(given).map(([key, value]) => {
          const own = inOwnCase(key, keys);
          // Given in two cases, the second is reported as unknown.
          return [own in given ? key : own, value];
        }),
      )
    : given;
  const { data, error } = schema.safeParse(input, { reportInput: true });
  for (const issue of error?.issues ?? []) {
    const path = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : issue.path;
    for (const message of explain({ issues: [issue] }, input, () => keys)) report(path, message);
  }
  return data;
}

function listIn(document: unknown, report: Report): (StepList & { name?: string }) | undefined {
  const header = parsed(documentSchema, document, report);
  if (!header) return undefined;
  const steps: Step[] = [];
  for (const [index, given] of header.steps.entries()) {
    const here: Report = (path, message) => report(["steps", index, ...path], message);
    const step = stepIn(given, here);
    // After a step that could not be read, it is not known which faults are in force.
    const mistake = step && steps.length === index && mistakeAfter(steps, step);
    if (mistake) here([], mistake);
    if (step) steps.push(step);
  }
  return { name: header.name, maxSize: header.maxSize, steps };
}

function stepIn(given: unknown, report: Report): Step | undefined {
  const entries = isMap(given) ? Object.entries(given) : [[given, null] as const];
  const [name, value] = entries[0] ?? [];
  if (entries.length !== 1 || typeof name !== "string") {
    const rule = 'Write one name with its fields, as in "- scalePods: { replicas: 2, shape: b }".';
    report([], `${JSON.stringify(given).slice(0, 120)} is no step. ${rule}`);
    return undefined;
  }
  const kind = inOwnCase(name, kinds) as StepKind;
  if (!kinds.includes(kind)) {
    const meant = nearest(name, kinds);
    const remedy = meant ? `Did you mean ${meant}?` : `Use any of ${kinds.join(", ")}.`;
    report([], `${JSON.stringify(name).slice(0, 120)} is no step. ${remedy}`);
    return undefined;
  }
  const schema: z.ZodObject = stepFields[kind];
  const [first] = Object.keys(schema.shape);
  const fields = value === null ? {} : isMap(value) ? value : { [first ?? "value"]: value };
  if (!first && Object.keys(fields).length > 0) {
    report([], `${kind} has no fields. Write "- ${kind}".`);
    return undefined;
  }
  const own = parsed(schema, fields, (path, message) =>
    report([kind, ...path], `${kind}: ${message}`),
  );
  return own && ({ kind, ...own } as Step);
}

/** As short as it can be written, such as `scalePods: 2`. */
export function describeStep({ kind, ...fields }: Step): string {
  const schemas = Object.entries<z.ZodType>(stepFields[kind].shape);
  const given = schemas
    .map(([key, schema]) => ({
      key,
      value: (fields as Record<string, string | number>)[key],
      byDefault: schema.safeParse(undefined).data,
    }))
    .filter(({ value, byDefault }, index) => index === 0 || value !== byDefault);
  if (given.length <= 1) return [kind, ...given.map(({ value }) => value)].join(": ");
  return `${kind}: { ${given.map(({ key, value }) => `${key}: ${value}`).join(", ")} }`;
}

export function stepsText({ maxSize, steps }: StepList, name?: string): string {
  const header = stringify({ formatVersion: stepsFormatVersion, name, maxSize });
  return `${header}steps:\n${steps.map((step) => `  - ${describeStep(step)}\n`).join("")}`;
}
