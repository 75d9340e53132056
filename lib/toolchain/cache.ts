import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import lockfile from "proper-lockfile";
import { waitFor } from "../wait.ts";

/**
 * Makes a folder of the cache unless it is there. It appears whole or not at all, so an
 * interrupted run leaves nothing to mistake for a result, and runs at the same moment make it once.
 */
export async function ensureCached(
  folder: string,
  make: (draft: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  if (existsSync(folder)) return;
  mkdirSync(dirname(folder), { recursive: true });
  const release = await lock(folder, signal);
  const draft = `${folder}.draft`;
  try {
    if (existsSync(folder)) return;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft);
    await make(draft);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
    await release();
  }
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
