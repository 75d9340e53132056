import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { badInput, messageOf } from "../lib/errors.ts";
import { run } from "../lib/host/exec.ts";
import { withScratch } from "../lib/host/scratch.ts";
import { projectRoot } from "../lib/paths.ts";
import { withoutUserChoices } from "./environment.ts";

/** It released the first version of every stored format, and is a baseline of the benchmark. */
export const firstRelease = "d50ce39";

/** The last release whose default run was the scale test and core's specs alone. */
export const releaseBeforeContract = "9ba706a";

/** Copies a release from the repository's history to below `parent`, and returns its `rig`. */
export async function unpackRelease(release: string, parent: string): Promise<string> {
  const checkout = join(parent, release);
  const archive = `${checkout}.tar`;
  mkdirSync(checkout);
  await run("git", ["-C", projectRoot, "archive", `--output=${archive}`, release]).catch(
    (error: unknown) => {
      throw badInput(
        `This clone lacks ${release}. Run \`git fetch --unshallow\`. ${messageOf(error)}`,
      );
    },
  );
  await run("tar", ["-xf", archive, "-C", checkout]);
  symlinkSync(join(projectRoot, "node_modules"), join(checkout, "node_modules"));
  return join(checkout, "bin/rig.js");
}

/** Downloads and builds a release's programs, and its own default suite. */
export function setUpRelease(release: string, cancelSignal?: AbortSignal): Promise<unknown> {
  return withScratch(async (cwd) => {
    const options = { cwd, env: withoutUserChoices, cancelSignal };
    return run(process.execPath, [await unpackRelease(release, cwd), "setup"], options);
  });
}
