import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../lib/hash.ts";
import { rigCache } from "../../lib/paths.ts";
import { programNames, programPath } from "../../lib/toolchain/programs.ts";

const current = (): string[] => programNames.map((name) => basename(dirname(programPath(name))));
const anyRelease = `rig-${process.platform}-${process.arch}-`;
const thisRelease = (): string => `${anyRelease}${sha256(...current()).slice(0, 16)}-`;

/** Prefixes of saved caches, best first. Another release's still has most of the programs. */
export function restoreKeys(): string[] {
  return [thisRelease(), anyRelease];
}

/** Drops what other releases built, and names what is left, so that a fuller cache is saved anew. */
export function pruneAndName(): string {
  const programs = join(rigCache(), "programs");
  const wanted = current();
  const isWanted = (folder: string): boolean =>
    // A suite, or a release that a setting chose.
    wanted.includes(folder) || /-(suite|v[\d.]+)-[0-9a-f]+$/.test(folder);
  const folders = existsSync(programs) ? readdirSync(programs).sort() : [];
  for (const folder of folders.filter((each) => !isWanted(each)))
    rmSync(join(programs, folder), { recursive: true, force: true });
  return thisRelease() + sha256(...folders.filter(isWanted)).slice(0, 16);
}
