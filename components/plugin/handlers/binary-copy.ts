import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { copyBinary } from "../../../lib/stack/copy-binary.ts";
import type { Handler } from "../handler.ts";

export const binaryCopy: Handler<{ source: string; sha256: string; path: string }> = {
  create({ source, sha256, path }) {
    copyBinary(source, sha256, path);
    return {};
  },
  exists: ({ path }) => existsSync(path),
  delete: ({ path }) => rmSync(dirname(path), { recursive: true, force: true }),
};
