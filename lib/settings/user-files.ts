import { readFileSync, statSync } from "node:fs";
import { type Document, type LineCounter, parseAllDocuments } from "yaml";
import { badInput, messageOf } from "../errors.ts";

// The library's limit of 100 would refuse a file in which many entries share one reason.
const aliasLimit = { maxAliasCount: 10_000 };

/** The text of a file that the user named. */
export function readUserFile(path: string, maxMiB: number): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw badInput(`There is no file at ${path}. Correct the path.`);
  if (stat.size > maxMiB * 2 ** 20) {
    throw badInput(`${path} has ${stat.size} bytes; it may have ${maxMiB} MiB. Split it.`);
  }
  return new TextDecoder().decode(readFileSync(path));
}

/** Each document in a YAML text. Messages name it as `origin`. */
export function parseDocuments(
  text: string,
  origin: string,
  lineCounter?: LineCounter,
): Document[] {
  if (text.includes("\0")) throw badInput(`${origin} is not UTF-8 text. Save it as UTF-8.`);
  try {
    // YAML, and so kubectl, takes a lone CR as a line end. The library does not.
    // It also trips over a byte-order mark, which files joined with `cat` have at each start.
    const lines = text.replace(/\r\n?/g, "\n").replace(/^\uFEFF/gm, "");
    return parseAllDocuments(lines, { merge: true, logLevel: "error", lineCounter }).map(
      (document) => {
        if (document.errors[0]) throw document.errors[0];
        // Only this finds an alias that is unknown, or that expands without end.
        document.toJS(aliasLimit);
        return document;
      },
    );
  } catch (error) {
    throw badInput(`${origin} is not valid YAML. Fix it: ${messageOf(error)}`);
  }
}

/** The value of each document in a YAML text; null for an empty one. */
export function parseYaml(text: string, origin: string): unknown[] {
  return parseDocuments(text, origin).map(valueOf);
}

export function valueOf(document: Document): unknown {
  return document.toJS(aliasLimit);
}
