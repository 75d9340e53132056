import { randomInt } from "node:crypto";
import { existsSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { RigError } from "../errors.ts";
import { namesIn, writePrivate } from "./files.ts";

// A stack reserves a port with a file in its folder, and a link to that file in the temporary folder,
// where the stacks of every checkout can see it.

// Below the range from which the kernel gives ports to outgoing connections.
const [lowest, highest] = [12_000, 30_000];

function claimPath(folder: string, port: number | string): string {
  return join(folder, "ports", `${port}`);
}

function linkPath(port: number | string): string {
  return join(tmpdir(), `rig-port-${port}`);
}

/** Takes the port for this stack, unless any stack on this machine has it. */
function claimPort(folder: string, port: number): boolean {
  if (holdsPort(folder, port)) return false;
  try {
    symlinkSync(claimPath(folder, port), linkPath(port));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
  writePrivate(claimPath(folder, port), "");
  return true;
}

export async function claimFreePort(folder: string): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(lowest, highest);
    const isFree = (await getPort({ port, host: "127.0.0.1" })) === port;
    if (isFree && claimPort(folder, port)) return port;
  }
  throw new RigError(`Found no free port from ${lowest} to ${highest}. Destroy unused stacks.`);
}

export function portsOf(folder: string): string[] {
  return namesIn(join(folder, "ports"));
}

export function holdsPort(folder: string, port: number): boolean {
  return existsSync(claimPath(folder, port));
}

/** Gives up one port of the stack's, or all of them. */
export function releasePorts(folder: string, only?: number): void {
  const linked = namesIn(tmpdir()).flatMap((name) => /^rig-port-(\d+)$/.exec(name)?.[1] ?? []);
  for (const port of only ? [only] : linked) {
    if (targetOf(linkPath(port)) === claimPath(folder, port))
      rmSync(linkPath(port), { force: true });
    rmSync(claimPath(folder, port), { force: true });
  }
}

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}
