import { dirname } from "node:path";
import { ensureProgram, type ProgramName } from "../../../lib/toolchain/programs.ts";
import { isIntact } from "../../../lib/toolchain/checksums.ts";
import type { Handler } from "../handler.ts";

/** A program in the cache. Other stacks share it, so it outlives this one. */
export const program: Handler<{ name: ProgramName; path: string; os: string; release?: string }> = {
  async create({ name, path, os, release }, { signal, status }) {
    if (!isIntact(dirname(path))) status(`building ${name}; the first build takes minutes`);
    await ensureProgram({ build: name, os, release }, signal);
    return {};
  },
  exists: ({ path }) => isIntact(dirname(path)),
};
