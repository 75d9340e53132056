import { constants, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { badInput } from "../errors.ts";
import { contentHash } from "../hash.ts";

/** Makes the stack's own copy of a program of the user's, which no rebuild can change. */
export function copyBinary(source: string, sha256: string, path: string): void {
  // `rig restart` may have made it, and a running program cannot be written to.
  if (contentHash(path) === sha256) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  copyFileSync(source, path, constants.COPYFILE_FICLONE);
  if (contentHash(path) === sha256) return;
  rmSync(path);
  throw badInput(`${source} changed as it was read. Let its build finish, and run again.`);
}
