import { historyLines, type Write } from "../record/writes.ts";

const linesShown = 10;

/** The last few deciding writes, under a heading. Nothing if there is none. */
export function historyInBrief(writes: Write[] = []): string | undefined {
  const lines = historyLines(writes.filter(({ deciding }) => deciding).slice(-linesShown));
  return lines.length > 0 ? ["Writes that led to it (UTC):", ...lines].join("\n  ") : undefined;
}
