import { exitCodes } from "../../lib/errors.ts";
import * as host from "../../lib/host/checks.ts";
import { projectRoot, rigCache, rigHome } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { buildOf, everydayPrograms, isBuilt } from "../../lib/toolchain/programs.ts";
import { type Flags, overlay, stackName } from "../flags.ts";
import { ConfigFile } from "../pulumi/config-file.ts";

/** Checks this machine for what the stack's settings need. It changes nothing. */
export async function doctor(flags: Flags): Promise<number> {
  const stored = new ConfigFile(stackName(flags.stack)).read();
  const settings = parseSettings(overlay(stored, flags), projectRoot);
  const built = everydayPrograms.filter((name) => isBuilt(buildOf(name, settings))).length;
  const isCold = built < everydayPrograms.length / 2;
  const findings: host.Finding[] = [
    host.checkNode(),
    ...(process.env.RIG_BUNDLE ? [] : [await host.checkGo()]),
    settings.runtime === "kind" ? await host.checkEngine(settings) : host.checkMemory(settings),
    host.checkDisk(rigHome(), host.diskNeeded.stack, "RIG_HOME"),
    host.checkDisk(rigCache(), host.diskNeeded[isCold ? "build" : "stack"], "RIG_CACHE"),
    await host.checkOpenFiles(settings),
    ...host.checkInotify(settings),
    { subject: "Programs", seen: `${built} of ${everydayPrograms.length} are built` },
  ];
  for (const { subject, seen, remedy } of findings) {
    console.log(`${remedy ? "FAIL" : "ok  "}  ${subject}: ${seen}`);
    if (remedy) console.log(remedy.replace(/^/gm, "      "));
  }
  return findings.some(({ remedy }) => remedy) ? exitCodes.host : exitCodes.ok;
}
