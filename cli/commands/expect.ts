import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { Document, isMap, isSeq, visit } from "yaml";
import {
  type Expectations,
  formatVersion,
  noExpectations,
  readExpectations,
  sections,
} from "../../engine/record/expectation-file.ts";
import { revise, type Revision } from "../../engine/judge/expectations-from-report.ts";
import { readReport } from "../../engine/record/read-report.ts";
import { badInput, messageOf } from "../../lib/errors.ts";
import { readJson } from "../../lib/host/files.ts";
import { parseDocuments, readUserFile } from "../../lib/settings/user-files.ts";

function isReport(path: string): boolean {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder === true || "verdict" in Object(readJson(path));
}

/** Prints the expectation file for the reports, or updates the one that is named after them. */
export function expect(...paths: string[]): void {
  const last = paths.at(-1) ?? "";
  const file = paths.length > 1 && !isReport(last) ? last : undefined;
  const reports = (file ? paths.slice(0, -1) : paths).map(readReport);
  const exists = file !== undefined && existsSync(file);
  const earlier = exists ? readExpectations(file) : noExpectations;
  const revision = revise(earlier, reports);
  const text = edited(exists ? documentOf(file) : new Document({}), earlier, revision);
  if (file === undefined) return void process.stdout.write(text);
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw badInput(`Cannot write ${file} (${messageOf(error)}). Name another file.`);
  }
  console.log(
    `${file} lists ${sections.map((each) => `${revision[each].length} ${each}`).join(", ")}.`,
  );
}

function documentOf(file: string): Document {
  if (!isUtf8(readFileSync(file)))
    throw badInput(`${file} is not UTF-8 text, and an update would damage it. Save it as UTF-8.`);
  const [document = new Document({}), ...more] = parseDocuments(readUserFile(file, 1), file);
  if (more.length > 0)
    throw badInput(`${file} has several YAML documents, and only one can be updated. Join them.`);
  if (!isMap(document.contents)) document.contents = document.createNode({});
  return document;
}

/** An entry that stays keeps its words and its comments. */
function edited(document: Document, earlier: Expectations, revision: Revision): string {
  // The entry that holds an anchor may be dropped, or changed.
  visit(document, { Alias: (_, alias) => alias.resolve(document)?.clone() as never });
  visit(document, { Node: (_, node) => void Reflect.deleteProperty(node, "anchor") });
  document.set("formatVersion", formatVersion);
  for (const section of sections) {
    const list = document.get(section);
    const nodes = new Map(
      earlier[section].map((entry, at) => [entry, isSeq(list) && list.items[at]]),
    );
    const items = revision[section].map(({ from, ...entry }) => {
      const node = from && nodes.get(from);
      if (!from || !isMap(node)) return entry;
      nodes.delete(from);
      for (const key of ["name", "tests", "message", "max", "expect"] as const) {
        if (JSON.stringify(entry[key]) !== JSON.stringify(from[key]))
          node.set(key, document.createNode(entry[key]));
      }
      return node;
    });
    if (isSeq(list)) Object.assign(list, { items, flow: false });
    else if (items.length > 0) document.set(section, items);
  }
  return document.toString({ lineWidth: 100 });
}
