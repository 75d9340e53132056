import { existsSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { namesIn, writePrivate } from "./files.ts";

// A stack reserves a port with a file in its folder, and a link to that file in the temporary folder,
// where the stacks of every checkout can see it.

function claimPath(folder: string, port: number | string): string {
  return join(folder, "ports", `${port}`);
}

function linkPath(port: number | string): string {
  return join(tmpdir(), `rig-port-${port}`);
}

/** Takes the port for this stack, unless any stack on this machine has it. */
export function claimPort(folder: string, port: number): boolean {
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
