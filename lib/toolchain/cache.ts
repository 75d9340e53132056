import { mkdirSync, renameSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { namesIn } from "../host/files.ts";
import { isAlive, ownTag } from "../host/orphans.ts";
import { rigCache } from "../paths.ts";
import { waitFor } from "../wait.ts";
import { isIntact, writeChecksums } from "./checksums.ts";

// Containers may share a cache, and cannot see each other's processes.
const draftMark = `.draft.${hostname()}.`;

/**
 * Makes a folder of the cache unless it is there undamaged. It appears whole or not at all, so an
 * interrupted run leaves nothing to mistake for a result, and runs at the same moment make it once.
 */
export async function ensureCached(
  folder: string,
  make: (draft: string) => Promise<void> | void,
  signal?: AbortSignal,
): Promise<void> {
  if (isIntact(folder)) return;
  mkdirSync(dirname(folder), { recursive: true });
  const release = await lock(folder, signal);
  const draft = folder + draftMark + ownTag();
  try {
    if (isIntact(folder)) return;
    const drafts = namesIn(dirname(folder)).filter((name) =>
      name.startsWith(`${basename(folder)}.draft`),
    );
    for (const stale of [basename(folder), ...drafts])
      rmSync(join(dirname(folder), stale), { recursive: true, force: true });
    mkdirSync(draft);
    await make(draft);
    writeChecksums(draft);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
    await release();
  }
}

/** The locks and half-made programs of builds that were killed. */
export function abandonedDrafts(): string[] {
  const programs = join(rigCache(), "programs");
  const drafts = namesIn(programs)
    .map((name) => name.split(draftMark))
    .filter(([, tag]) => tag);
  const isBeingMade = (entry?: string): boolean =>
    drafts.some(([each, tag = ""]) => each === entry && isAlive(tag));
  return drafts
    .filter(([entry]) => !isBeingMade(entry))
    .flatMap(([entry, tag]) => [`${entry}.lock`, `${entry}${draftMark}${tag}`])
    .map((name) => join(programs, name));
}

async function lock(folder: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  const acquired = async (): Promise<true | string> => {
    try {
      // The holder touches the lock as it works, so a killed holder's lock expires.
      await lockfile.lock(folder, { realpath: false, stale: 20_000, update: 2000 });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ELOCKED") return "another run is making it";
      throw error;
    }
  };
  await waitFor(`the lock on ${folder}`, acquired, { seconds: 2 * 3600, signal });
  return () => lockfile.unlock(folder, { realpath: false });
}
