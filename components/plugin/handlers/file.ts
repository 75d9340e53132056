import { rmSync } from "node:fs";
import { hasContent, writePrivate } from "../../../lib/host/files.ts";
import type { Handler } from "../handler.ts";

export const file: Handler<{ path: string; content: string }> = {
  create({ path, content }) {
    writePrivate(path, content);
    return {};
  },
  exists: ({ path, content }) => hasContent(path, content),
  delete: ({ path }) => rmSync(path, { force: true }),
};
