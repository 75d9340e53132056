import { constants, copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { badInput } from "../../../lib/errors.ts";
import { contentHash } from "../../../lib/hash.ts";
import type { Handler } from "../handler.ts";

/** The stack's own copy of a program of the user's, which no rebuild can change. */
export const binaryCopy: Handler<{ source: string; sha256: string; path: string }> = {
  create({ source, sha256, path }) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    copyFileSync(source, path, constants.COPYFILE_FICLONE);
    if (contentHash(path) === sha256) return {};
    rmSync(path);
    throw badInput(`${source} changed during the update. Let its build finish, and run again.`);
  },
  exists: ({ path }) => existsSync(path),
  delete: ({ path }) => rmSync(dirname(path), { recursive: true, force: true }),
};
