import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { rigHome } from "../paths.ts";
import { namesIn } from "./files.ts";
import { isAlive, ownTag } from "./orphans.ts";

/** Runs `use` with a temporary private folder. It is named for this process, so that a later run can tell if it was abandoned. */
export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const parent = join(rigHome(), "scratch");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(parent, `${ownTag()}.`));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function abandonedScratch(home: string): string[] {
  return namesIn(join(home, "scratch"))
    .filter((name) => !isAlive(name.split(".")[0] ?? ""))
    .map((name) => join(home, "scratch", name));
}
