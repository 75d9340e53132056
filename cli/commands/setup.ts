import { badInput } from "../../lib/errors.ts";
import { projectRoot } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { takeBundle } from "../../lib/toolchain/bundle.ts";
import {
  buildOf,
  everydayPrograms,
  type ProgramName,
  programNames,
  programPath,
  pulumiPrograms,
} from "../../lib/toolchain/programs.ts";
import { clusterApiConfig, coreCrds } from "../../lib/toolchain/upstream.ts";
import { buildMissing } from "../build.ts";
import { type Flags, overlay } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { cliOnPath } from "../pulumi/install.ts";

/** With no names, all that a run on the process runtime needs. */
export async function setup(names: string[], flags: Flags): Promise<void> {
  const settings = parseSettings(overlay({}, flags), projectRoot);
  const unknown = names.find((name) => !programNames.includes(name as ProgramName));
  if (unknown)
    throw badInput(`There is no program "${unknown}". Choose from: ${programNames.join(", ")}.`);
  await takeBundle(interruption);
  if (names.length > 0) {
    const builds = (names as ProgramName[]).map((name) => buildOf(name, settings));
    await buildMissing(builds);
    for (const build of builds) console.log(programPath(build));
    return;
  }
  const spared = (await cliOnPath()) ? pulumiPrograms : [];
  await buildMissing(
    everydayPrograms
      .filter((name) => !spared.includes(name))
      .map((name) => buildOf(name, settings)),
  );
  await Promise.all([clusterApiConfig(settings.clusterApiVersion), coreCrds()]);
  console.error("Every program is built.");
}
