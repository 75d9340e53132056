import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { structuredPatch } from "diff";
import { stringify } from "yaml";
import { z } from "zod";
import { badInput } from "../../lib/errors.ts";
import { projectRoot, rigCache, rigHome } from "../../lib/paths.ts";
import { parseYaml, readUserFile } from "../../lib/settings/user-files.ts";
import { fenced, plain } from "../../engine/report/summary.ts";

const savedSchema = z.object({
  formatVersion: z.literal(1),
  resources: z.record(z.string(), z.string()),
});

/** Each resource that the program declares, with its inputs as YAML. Pulumi has masked the secrets. */
export type SavedPreview = z.output<typeof savedSchema>;

const unknownValue = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
// GitHub refuses a comment of more than 65,536 characters, and one holds a diff for each runtime.
const maxDiffLength = 30_000;
const maxLinesEach = 150;

export function savedPreview(events: EngineEvent[]): SavedPreview {
  // Two checkouts of one commit must preview alike.
  const places = Object.entries({
    [rigHome()]: "$RIG_HOME",
    [rigCache()]: "$RIG_CACHE",
    [projectRoot]: "$CHECKOUT",
    [unknownValue]: "(known after up)",
  }).sort(([a], [b]) => b.length - a.length);
  const resources = events.flatMap(({ resourcePreEvent }) => {
    const { urn = "", new: state } = resourcePreEvent?.metadata ?? {};
    if (!state) return [];
    const [, , types = "", ...name] = urn.split("::");
    const path = types.split("$").map((type) => type.split(":").at(-1));
    const yaml = stringify(state.inputs, { sortMapEntries: true, lineWidth: 0 });
    const inputs = places.reduce((text, [place, word]) => text.replaceAll(place, () => word), yaml);
    return [[`${path.join(" > ")} ${name.join("::")}`, inputs] as const];
  });
  return { formatVersion: 1, resources: Object.fromEntries(resources.sort()) };
}

export function readSavedPreview(path: string): SavedPreview {
  const parsed = savedSchema.safeParse(parseYaml(readUserFile(path, 16), path)[0]);
  if (!parsed.success)
    throw badInput(`${path} is no saved preview. Make one with \`rig preview --save\`.`);
  return parsed.data;
}

/** What changes from one preview to another, as Markdown that fits a comment. */
export function renderDiff(
  { resources: before }: SavedPreview,
  { resources: after }: SavedPreview,
): string {
  const names = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  const changes = names
    .filter((name) => before[name] !== after[name])
    .map((name) => {
      const verb =
        before[name] === undefined ? "added" : after[name] === undefined ? "removed" : "changed";
      const { hunks } = structuredPatch("", "", before[name] ?? "", after[name] ?? "", "", "", {
        context: 2,
      });
      const lines = hunks.flatMap((hunk) => ["@@", ...hunk.lines]).slice(1);
      const cut =
        lines.length > maxLinesEach ? [`… and ${lines.length - maxLinesEach} more lines`] : [];
      const patch = fenced([...lines.slice(0, maxLinesEach), ...cut].join("\n"), "diff");
      return { verb, text: `**${verb}:** ${plain(name)}\n\n${patch}` };
    });
  if (changes.length === 0) return `No change to any of the ${names.length} resources.\n`;
  const counts = ["added", "changed", "removed"].map(
    (verb) => `${changes.filter((each) => each.verb === verb).length} ${verb}`,
  );
  let room = maxDiffLength;
  const shown = changes.filter(({ text }) => (room -= text.length) >= 0).map(({ text }) => text);
  const rest =
    changes.length > shown.length
      ? [`… and ${changes.length - shown.length} more, left out for length.`]
      : [];
  return `${[`${counts.join(", ")}, ${names.length - changes.length} unchanged.`, ...shown, ...rest].join("\n\n")}\n`;
}
