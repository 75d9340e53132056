import type { Write } from "../record/results.ts";

const linesShown = 10;

export function clockTime(at: string): string {
  return at.slice(11, 23);
}

/** A line for each write, in columns. */
export function historyLines(writes: Write[]): string[] {
  const width = writes.reduce((most, { actor }) => Math.max(most, actor.length), 0);
  return writes.map(
    ({ at, actor, verb, object, change }) =>
      `${clockTime(at)}  ${actor.padEnd(width)}  ${verb.padEnd(6)}  ${object}: ${change}`,
  );
}

/** The last few deciding writes, under a heading. Nothing if there is none. */
export function historyInBrief(writes: Write[] = []): string | undefined {
  const lines = historyLines(writes.filter(({ deciding }) => deciding).slice(-linesShown));
  return lines.length > 0 ? ["Writes that led to it (UTC):", ...lines].join("\n  ") : undefined;
}
