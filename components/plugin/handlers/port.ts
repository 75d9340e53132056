import { randomInt } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import getPort from "get-port";
import { RigError } from "../../../lib/errors.ts";
import { writePrivate } from "../../../lib/files.ts";
import type { Handler } from "../handler.ts";

// Below the range from which the kernel gives ports to outgoing connections.
const [lowest, highest] = [12_000, 30_000];

function claim(folder: string, port: number): string {
  return join(folder, "ports", `${port}`);
}

/** A free port that stays the stack's across updates, bound or not. */
export const port: Handler<{ folder: string }, { port: number }> = {
  async create({ folder }) {
    const stacks = dirname(folder);
    for (let attempt = 0; attempt < 100; attempt++) {
      const port = randomInt(lowest, highest);
      if (existsSync(claim(folder, port))) continue;
      if ((await getPort({ port, host: "127.0.0.1" })) !== port) continue;
      // Claim first and look second, so that two stacks cannot both miss the other's claim.
      writePrivate(claim(folder, port), "");
      const holders = readdirSync(stacks).filter((stack) =>
        existsSync(claim(join(stacks, stack), port)),
      );
      if (holders.length === 1) return { port };
      rmSync(claim(folder, port));
    }
    throw new RigError(`Found no free port from ${lowest} to ${highest}. Destroy unused stacks.`);
  },
  exists: ({ folder, port }) => existsSync(claim(folder, port)),
  delete: ({ folder, port }) => rmSync(claim(folder, port), { force: true }),
};
