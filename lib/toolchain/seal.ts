import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../hash.ts";
import { writePrivate } from "../host/files.ts";

const sealFile = ".seal";

type Seal = Record<string, { stamp: string; sha256: string }>;

/** Hashing every program at each start would take seconds. While this is the same, so is the file. */
function stampOf(path: string): string {
  const { size, mtimeMs, mode } = statSync(path);
  return `${size} ${mtimeMs} ${mode & 0o100}`;
}

function hashOf(path: string): string {
  return sha256(`${statSync(path).mode & 0o100}`, readFileSync(path));
}

/** Records the folder's files as they are now. */
export function seal(folder: string): void {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file !== sealFile && statSync(join(folder, file)).isFile())
    .map((file) => [
      file,
      { stamp: stampOf(join(folder, file)), sha256: hashOf(join(folder, file)) },
    ]);
  writePrivate(join(folder, sealFile), JSON.stringify(Object.fromEntries(entries)), 0o644);
}

/** Whether the folder was sealed, and has each of its files still. */
export function isIntact(folder: string): boolean {
  try {
    const recorded = JSON.parse(readFileSync(join(folder, sealFile), "utf8")) as Seal;
    return Object.entries(recorded).every(([file, was]) => {
      const path = join(folder, file);
      return stampOf(path) === was.stamp || hashOf(path) === was.sha256;
    });
  } catch {
    return false;
  }
}
