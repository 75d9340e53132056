import { localImageHash, mirrored } from "../host/images.ts";
import type { Settings } from "../settings/index.ts";
import { hostPlatform } from "../toolchain/go.ts";
import { type Build, buildOf, programPath, type ProgramName } from "../toolchain/programs.ts";
import { inspectBinary, type OwnBinary } from "./binary.ts";

/** A program that the rig builds, or the user's, whose hash tells when it changed. */
export type Binary =
  (Build & { path: string; os: string }) | OwnBinary | { path: string; sha256: string };

/** It has a hash if it is in the local Docker; otherwise a node pulls it. */
export interface Image {
  image: string;
  sha256?: string;
}

export type Executable = Binary | Image;

/** The system that controllers and hollow kubelets run on. */
export function controllerOs({ runtime }: Settings): string {
  return runtime === "kind" ? "linux" : hostPlatform.GOOS;
}

export async function binary(
  name: ProgramName,
  settings: Settings,
  os: string = hostPlatform.GOOS,
): Promise<Binary> {
  const own = settings.programs[name];
  const build = { ...buildOf(name, settings), os };
  if (!own) return { path: programPath(build), ...build };
  return (await inspectBinary(`programs.${name}`, own, os)).binary;
}

export async function image(reference: string, { registryMirror }: Settings): Promise<Image> {
  const name = mirrored(reference, registryMirror);
  return { image: name, sha256: await localImageHash(name) };
}

/** A controller or the hollow kubelet, in the form that the settings ask for. */
export function executable(name: ProgramName, settings: Settings): Promise<Executable> {
  const reference = (settings.images as Partial<Record<ProgramName, string>>)[name];
  return reference ? image(reference, settings) : binary(name, settings, controllerOs(settings));
}
