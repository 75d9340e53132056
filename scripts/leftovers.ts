import { rmSync } from "node:fs";
import { killAll, orphansOf } from "../lib/host/orphans.ts";
import { abandonedScratch } from "../lib/host/scratch.ts";
import { abandonedDrafts } from "../lib/toolchain/cache.ts";

/** Something that nothing will use again. */
export interface Leftover {
  what: string;
  remove: () => Promise<void> | void;
}

/** What runs that were killed left, apart from their stacks. Processes come first: they write. */
export function leftoversOfRuns(home: string): Leftover[] {
  const orphans = orphansOf(home).map(({ pid }) => pid);
  const processes = {
    what: `processes of a run that was killed: ${orphans.join(", ")}`,
    remove: () => killAll(() => orphansOf(home)),
  };
  return [
    ...(orphans.length > 0 ? [processes] : []),
    ...[...abandonedScratch(home), ...abandonedDrafts()].map((path) => ({
      what: path,
      remove: () => rmSync(path, { recursive: true, force: true }),
    })),
  ];
}
