import { randomInt } from "node:crypto";
import getPort from "get-port";
import { RigError } from "../../../lib/errors.ts";
import { claimPort, holdsPort, releasePorts } from "../../../lib/host/ports.ts";
import type { Handler } from "../handler.ts";

// Below the range from which the kernel gives ports to outgoing connections.
const [lowest, highest] = [12_000, 30_000];

/** A free port that stays the stack's across updates, bound or not. */
export const port: Handler<{ folder: string }, { port: number }> = {
  async create({ folder }) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const port = randomInt(lowest, highest);
      const isFree = (await getPort({ port, host: "127.0.0.1" })) === port;
      if (isFree && claimPort(folder, port)) return { port };
    }
    throw new RigError(`Found no free port from ${lowest} to ${highest}. Destroy unused stacks.`);
  },
  exists: ({ folder, port }) => holdsPort(folder, port),
  delete: ({ folder, port }) => releasePorts(folder, port),
};
