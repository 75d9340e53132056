import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../hash.ts";
import { writePrivate } from "../host/files.ts";

// Existing caches use this name.
export const checksumsFile = ".seal";

type Checksums = Record<string, { stamp: string; sha256: string }>;

/** Hashing every program at each start takes seconds, so a file whose stamp is unchanged is not hashed. */
function stampOf(path: string): string {
  const { size, mtimeMs, mode } = statSync(path);
  return `${size} ${mtimeMs} ${mode & 0o100}`;
}

function hashOf(path: string): string {
  return sha256(`${statSync(path).mode & 0o100}`, readFileSync(path));
}

/** Records the folder's files as they are now. */
export function writeChecksums(folder: string): void {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file !== checksumsFile && statSync(join(folder, file)).isFile())
    .map((file) => [
      file,
      { stamp: stampOf(join(folder, file)), sha256: hashOf(join(folder, file)) },
    ]);
  writePrivate(join(folder, checksumsFile), JSON.stringify(Object.fromEntries(entries)), 0o644);
}

/** Whether the folder has checksums, and each file still matches its own. */
export function isIntact(folder: string): boolean {
  try {
    const recorded = JSON.parse(readFileSync(join(folder, checksumsFile), "utf8")) as Checksums;
    return Object.entries(recorded).every(([file, was]) => {
      const path = join(folder, file);
      return stampOf(path) === was.stamp || hashOf(path) === was.sha256;
    });
  } catch {
    return false;
  }
}
