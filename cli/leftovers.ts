import { rmSync } from "node:fs";
import { killAll, orphansOf } from "../lib/host/orphans.ts";
import { abandonedScratch } from "../lib/host/scratch.ts";
import { abandonedDrafts } from "../lib/toolchain/cache.ts";

/** Something that nothing will use again. */
export interface Leftover {
  what: string;
  remove: () => Promise<void> | void;
}

/**
 * The processes and files that killed runs left, apart from their stacks. Remove each before asking for
 * the next: a process's files are not listed until it has ended.
 */
export function* leftoversOfRuns(home: string): Generator<Leftover> {
  const orphans = orphansOf(home).map(({ pid }) => pid);
  if (orphans.length > 0) {
    yield {
      what: `processes of a run that was killed: ${orphans.join(", ")}`,
      remove: () => killAll(() => orphansOf(home)),
    };
  }
  for (const path of [...abandonedScratch(home), ...abandonedDrafts()])
    yield { what: path, remove: () => rmSync(path, { recursive: true, force: true }) };
}
