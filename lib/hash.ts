import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { filesBelow } from "./host/files.ts";

export function sha256(...parts: (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

/** The hash of a file, or of a folder's files whose names match. Hidden folders, such as .git, are left out. */
export function contentHash(path: string, names = /./): string | undefined {
  if (!existsSync(path)) return undefined;
  if (!statSync(path).isDirectory()) return sha256(readFileSync(path));
  const files = filesBelow(path, (folder) => !folder.startsWith("."))
    .filter((file) => names.test(file))
    .sort();
  return sha256(...files.flatMap((file) => [file, sha256(readFileSync(join(path, file)))]));
}
