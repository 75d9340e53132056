import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { chunksOf, filesBelow } from "./host/files.ts";

export function sha256(...parts: (string | Buffer)[]): string {
  return sha256Of(parts);
}

/** It holds one part at a time. */
export function sha256Of(parts: Iterable<string | Buffer>): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex");
}

/** The hash of a file, or of a folder's files whose names match. Hidden folders, such as .git, are left out. */
export function contentHash(path: string, names = /./): string | undefined {
  if (!existsSync(path)) return undefined;
  if (!statSync(path).isDirectory()) return sha256Of(chunksOf(path));
  const files = filesBelow(path, (folder) => !folder.startsWith("."))
    .filter((file) => names.test(file))
    .sort();
  return sha256Of(files.flatMap((file) => [file, sha256Of(chunksOf(join(path, file)))]));
}
