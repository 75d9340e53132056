import { badInput } from "../../lib/errors.ts";
import { takeBundle } from "../../lib/toolchain/bundle.ts";
import {
  everydayPrograms,
  type ProgramName,
  programNames,
  programPath,
  pulumiPrograms,
} from "../../lib/toolchain/programs.ts";
import { clusterApiConfig, coreCrds } from "../../lib/toolchain/upstream.ts";
import { buildMissing } from "../build.ts";
import { interruption } from "../interruption.ts";
import { cliOnPath } from "../pulumi/install.ts";

/** With no names, all that a run on the process runtime needs. */
export async function setup(names: string[]): Promise<void> {
  const unknown = names.find((name) => !programNames.includes(name as ProgramName));
  if (unknown)
    throw badInput(`There is no program "${unknown}". Choose from: ${programNames.join(", ")}.`);
  await takeBundle(interruption);
  if (names.length > 0) {
    await buildMissing((names as ProgramName[]).map((build) => ({ build })));
    for (const name of names) console.log(programPath(name as ProgramName));
    return;
  }
  const spared = (await cliOnPath()) ? pulumiPrograms : [];
  await buildMissing(
    everydayPrograms.filter((name) => !spared.includes(name)).map((build) => ({ build })),
  );
  await Promise.all([clusterApiConfig(), coreCrds()]);
  console.error("Every program is built.");
}
