import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isSeq, parseAllDocuments, parseDocument, type YAMLMap } from "yaml";
import { badInput, messageOf } from "../../lib/errors.ts";
import {
  canonical,
  type Expectations,
  noExpectations,
  readExpectations,
  sections,
} from "../../engine/judge/expectation-file.ts";
import { updatedExpectations } from "../../engine/judge/expectations-from-report.ts";
import { readReport } from "../../engine/report/read.ts";

/** Prints the expectation file for a report, or brings an existing one up to date. */
export function expect(report: string, file: string | undefined): void {
  const exists = file !== undefined && existsSync(file);
  const updated = updatedExpectations(
    exists ? readExpectations(file) : noExpectations,
    readReport(report),
  );
  const before = exists ? new TextDecoder().decode(readFileSync(file)) : "";
  if (parseAllDocuments(before).length > 1) {
    throw badInput(`${file} has several YAML documents, and only one can be updated. Join them.`);
  }
  const text = edited(before, updated);
  if (file === undefined) return void process.stdout.write(text);
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw badInput(`Cannot write ${file} (${messageOf(error)}). Name another file.`);
  }
  console.log(
    `${file} lists ${sections.map((each) => `${updated[each].length} ${each}`).join(", ")}.`,
  );
}

/** An entry that stays keeps its words and its comments. */
function edited(before: string, expectations: Expectations): string {
  const document = parseDocument(before);
  if (!document.toJS()) document.contents = document.createNode({}) as typeof document.contents;
  document.set("formatVersion", 1);
  for (const section of sections) {
    const list = document.get(section);
    const written = (isSeq(list) ? list.items : []) as YAMLMap[];
    const items = expectations[section].map(
      (entry) =>
        written.find((node) => canonical(String(node.get?.("name"))) === canonical(entry.name)) ??
        entry,
    );
    if (isSeq(list)) Object.assign(list, { items, flow: false });
    else if (items.length > 0) document.set(section, items);
  }
  return document.toString({ lineWidth: 100 });
}
