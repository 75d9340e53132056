import type { Settings } from "../settings.ts";
import { programPath, type ProgramName } from "../toolchain/programs.ts";
import { inspectBinary } from "./binary.ts";

/** A program to run: one that the rig builds, or the user's, whose hash tells when it changed. */
export type Executable = { path: string; build: ProgramName } | { path: string; sha256: string };

export async function executable(name: ProgramName, settings: Settings): Promise<Executable> {
  const own = settings.programs[name];
  if (!own) return { path: programPath(name), build: name };
  const { path, sha256 } = await inspectBinary(`programs.${name}`, own);
  return { path, sha256 };
}
