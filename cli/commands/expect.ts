import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { Document } from "yaml";
import { revise } from "../../engine/judge/revision.ts";
import { formatVersion } from "../../engine/record/bugs.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { readReport } from "../../engine/record/read-report.ts";
import { badInput, culpritOf, messageOf } from "../../lib/errors.ts";
import { replaceUserFile } from "../../lib/host/files.ts";
import { parseDocuments } from "../../lib/settings/user-files.ts";
import { revisedText } from "../expectation-text.ts";

/** The last path is the expectation file if it is named as YAML, or is a file that is named as no report. */
function isExpectationFile(path: string): boolean {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (stat?.isDirectory()) return false;
  if (/\.ya?ml$/i.test(path) || (stat && !/\.json$/i.test(path))) return true;
  if (stat) return false;
  throw badInput(
    `There is no report at ${path}. Correct the path. A new expectation file has a name such as ${basename(path)}.yaml.`,
  );
}

/** Prints the expectation file for the reports, or updates the one that is named after them. */
export function expect(...paths: string[]): void {
  const last = paths.at(-1) ?? "";
  const file = paths.length > 1 && isExpectationFile(last) ? last : undefined;
  const exists = file !== undefined && existsSync(file);
  const earlier = exists ? readExpectations(file) : [];
  const revision = revise(earlier, (file ? paths.slice(0, -1) : paths).map(readReport));
  const saved = exists ? savedText(file) : "";
  const text = saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const document = documentOf(text, last);
  const revised = revisedText(text, document, earlier, revision);
  if (file === undefined) return void process.stdout.write(revised);
  const [mark = "", lineEnd = "\n"] = [/^\uFEFF/, /\r\n?|\n/].map((part) => part.exec(saved)?.[0]);
  try {
    if (revised !== text) replaceUserFile(file, mark + revised.replaceAll("\n", lineEnd));
  } catch (error) {
    throw culpritOf(error) === "host"
      ? error
      : badInput(`Cannot write ${file} (${messageOf(error)}). Name another file.`);
  }
  const isUpgraded = earlier.length > 0 && !document.has("bugs");
  const count = revision.kept.filter(Boolean).length + revision.added.length;
  for (const note of revision.notes) console.log(note);
  if (isUpgraded) console.log(`Rewrote it in format ${formatVersion}.`);
  console.log(`${file} ${revised === text ? "is unchanged, and " : ""}lists ${count} bug(s).`);
}

/** Its size has been checked as it was read. */
function savedText(file: string): string {
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return bytes.toString();
  throw badInput(`${file} is not UTF-8 text, and an update would damage it. Save it as UTF-8.`);
}

function documentOf(text: string, file: string): Document {
  const documents = parseDocuments(text, file);
  const [document = documents[0], ...more] = documents.filter(
    ({ contents }) => contents?.toJSON() != null,
  );
  if (more.length > 0)
    throw badInput(`${file} has several YAML documents, and only one can be updated. Join them.`);
  // A file of comments alone has no document.
  return (
    document ??
    Object.assign(new Document({}), { commentBefore: text.trim().replace(/^\s*#/gm, "") })
  );
}
