import { existsSync, rmSync } from "node:fs";
import { type ImageContext, writeImageContext } from "../../../lib/host/image-context.ts";
import type { Handler } from "../handler.ts";

export const imageContext: Handler<ImageContext> = {
  async create(inputs) {
    await writeImageContext(inputs);
    return {};
  },
  exists: ({ path }) => existsSync(path),
  delete: ({ path }) => rmSync(path, { recursive: true, force: true }),
};
