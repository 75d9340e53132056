import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { badInput, messageOf } from "../../lib/errors.ts";
import { writeBundle } from "../../lib/toolchain/bundle.ts";
import { everydayPrograms } from "../../lib/toolchain/programs.ts";
import { clusterApiConfig, coreCrds } from "../../lib/toolchain/upstream.ts";
import { buildMissing } from "../build.ts";

/** Builds what a run needs, and packs it with any other program that is built. */
export async function bundle(file: string): Promise<void> {
  try {
    accessSync(dirname(resolve(file)), constants.W_OK);
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
  } catch (error) {
    throw badInput(`Cannot write ${file} (${messageOf(error)}). Name a file such as rig.tar.gz.`);
  }
  await buildMissing(everydayPrograms.map((build) => ({ build })));
  await Promise.all([clusterApiConfig(), coreCrds()]);
  await writeBundle(file);
  console.log(`${file} has ${Math.round(statSync(file).size / 2 ** 20)} MiB.`);
}
