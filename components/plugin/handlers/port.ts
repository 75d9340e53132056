import { claimFreePort, holdsPort, releasePorts } from "../../../lib/host/ports.ts";
import type { Handler } from "../handler.ts";

/** A free port that stays the stack's across updates, bound or not. */
export const port: Handler<{ folder: string }, { port: number }> = {
  create: async ({ folder }) => ({ port: await claimFreePort(folder) }),
  exists: ({ folder, port }) => holdsPort(folder, port),
  delete: ({ folder, port }) => releasePorts(folder, port),
};
