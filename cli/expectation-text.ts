// Writes a revision into the text of an expectation file.
import {
  Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  visit,
  type YAMLMap,
} from "yaml";
import type { Revision } from "../engine/judge/revision.ts";
import { type Bug, formatVersion } from "../engine/record/bugs.ts";
import { sections } from "../engine/record/expectation-file.ts";

const fieldOrder = [
  "name",
  "reason",
  "link",
  "shownBy",
  "flakyIn",
  "causes",
  "shownAs",
  "invariants",
  "message",
  "max",
] as const;
const style = { lineWidth: 0, flowCollectionPadding: false };

/** `text` has Unix line ends, and `document` is its one document. */
export function revisedText(
  text: string,
  document: Document,
  earlier: Bug[],
  revision: Revision,
): string {
  const list = document.get("bugs", true);
  const isCurrent = sections.every((section) => section === "bugs" || !document.has(section));
  return isCurrent && isSeq(list) && !list.flow
    ? spliced(text, document, list.items as YAMLMap[], earlier, revision)
    : rewritten(document, revision);
}

/** Changes the lines of the entries that change, and no others. */
function spliced(
  text: string,
  document: Document,
  items: YAMLMap[],
  earlier: Bug[],
  { kept, added }: Revision,
): string {
  const lineStart = (offset: number): number => text.lastIndexOf("\n", offset - 1) + 1;
  const lostAnchors = new Set<string>();
  let [result, done, indent] = ["", 0, ""];
  for (const [index, item] of items.entries()) {
    const [first = 0, last = 0] = item.range ?? [];
    const dash = text.lastIndexOf("-", first - 1);
    const start = lineStart(dash);
    const end = `${text}\n`.indexOf("\n", text.slice(0, last).trimEnd().length) + 1;
    const [before, bug] = [text.slice(done, start), kept[index]];
    const { anchors, aliases } = referencesIn(item);
    [done, indent] = [end, text.slice(start, dash)];
    if (bug === earlier[index] && !aliases.some((name) => lostAnchors.has(name))) {
      result += before + text.slice(start, end);
      continue;
    }
    for (const name of anchors) lostAnchors.add(name);
    // The comment straight above an entry goes with it.
    result += bug
      ? before + entryText(nodeOf(bug, document, item), indent)
      : before.replace(/(^ *#.*\n)*$(?!\n)/m, "");
  }
  const more = added.map((bug) => entryText(nodeOf(bug, document), indent)).join("");
  return `${result}${more && !result.endsWith("\n") ? "\n" : ""}${more}${text.slice(done)}`;
}

function referencesIn(item: YAMLMap): { anchors: string[]; aliases: string[] } {
  const found = { anchors: [] as string[], aliases: [] as string[] };
  visit(item, {
    Alias: (_, { source }) => void found.aliases.push(source),
    Node: (_, { anchor }) => void (anchor && found.anchors.push(anchor)),
  });
  return found;
}

function entryText(node: YAMLMap, indent: string): string {
  return new Document([node]).toString(style).replace(/^(?=.)/gm, indent);
}

/** A field that stays as it was keeps its comments and its style. */
function nodeOf(bug: Bug, document: Document, old?: YAMLMap): YAMLMap {
  const node = document.createNode({}) as YAMLMap;
  for (const field of fieldOrder.filter((each) => (bug[each] ?? undefined) !== undefined)) {
    const pair = old?.items?.find(({ key }) => isScalar(key) && key.value === field);
    const { anchors, aliases } = referencesIn(pair?.value as YAMLMap);
    const isSame =
      isNode(pair?.value) &&
      anchors.length + aliases.length === 0 &&
      JSON.stringify(pair.value.toJS(document)) === JSON.stringify(bug[field]);
    const value = document.createNode(bug[field], {
      flow: ["causes", "shownAs", "invariants"].includes(field),
    });
    node.add(isSame ? pair : document.createPair(pair?.key ?? field, value));
  }
  return node;
}

/** A new file of today's format, with the comments of the old one. */
function rewritten(document: Document, { kept, added }: Revision): string {
  const lists = sections.map((section) => document.get(section, true)).filter(isSeq);
  const items = lists.flatMap((list) => list.items as YAMLMap[]);
  const bugs = kept.flatMap((bug, index) => {
    const old = items[index];
    if (!bug || !old) return [];
    const node = nodeOf(bug, document, old);
    const inside = new Set(commentsIn(node));
    const above = lists.find((list) => list.items[0] === old)?.commentBefore;
    node.commentBefore = [above, ...commentsIn(old).filter((each) => !inside.has(each))]
      .filter(Boolean)
      .join("\n");
    return node;
  });
  const result = new Document({
    formatVersion,
    bugs: [...bugs, ...added.map((bug) => nodeOf(bug, document))],
  });
  const top = isMap(document.contents) ? document.contents.items : [];
  const ofTop = top.flatMap(({ key, value }) => [
    ...commentsIn(key),
    ...(isSeq(value) ? [value.comment] : commentsIn(value)),
  ]);
  result.commentBefore =
    [document.commentBefore, document.contents?.commentBefore, ...ofTop]
      .filter(Boolean)
      .join("\n") || null;
  result.comment = document.comment;
  return result.toString(style);
}

function commentsIn(root: unknown): string[] {
  const comments: (string | null | undefined)[] = [];
  if (isNode(root) || isPair(root))
    visit(root as Node, {
      Node: (_, { commentBefore, comment }) => void comments.push(commentBefore, comment),
    });
  return comments.filter((comment): comment is string => Boolean(comment));
}
