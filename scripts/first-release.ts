import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { badInput, messageOf } from "../lib/errors.ts";
import { run } from "../lib/host/exec.ts";
import { projectRoot } from "../lib/paths.ts";

/** It released the first version of every stored format, and is a baseline of the benchmark. */
export const firstRelease = "d50ce39";

/** Copies that release from the repository's history to below `parent`, and returns its `rig`. */
export async function unpackFirstRelease(parent: string): Promise<string> {
  const checkout = join(parent, firstRelease);
  const archive = `${checkout}.tar`;
  mkdirSync(checkout);
  await run("git", ["-C", projectRoot, "archive", `--output=${archive}`, firstRelease]).catch(
    (error: unknown) => {
      throw badInput(
        `This clone lacks ${firstRelease}. Run \`git fetch --unshallow\`. ${messageOf(error)}`,
      );
    },
  );
  await run("tar", ["-xf", archive, "-C", checkout]);
  symlinkSync(join(projectRoot, "node_modules"), join(checkout, "node_modules"));
  return join(checkout, "bin/rig.js");
}
