import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../errors.ts";
import { sha256Of } from "../hash.ts";
import { run } from "../host/exec.ts";
import { chunksOf, filesBelow } from "../host/files.ts";
import { type BuildInfo, buildInfo, hostPlatform } from "../toolchain/go.ts";

/** A program that the user built. */
export interface OwnBinary {
  /** The setting that names it. */
  setting: string;
  path: string;
  sha256: string;
  /** A script may look for files beside itself, so it runs from where it is. */
  isScript: boolean;
}

export async function inspectBinary(
  setting: string,
  path: string,
  os: string,
): Promise<{ binary: OwnBinary; buildInfo?: BuildInfo }> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw badInput(`${setting}: there is no binary at ${path}. Build it first; the rig does not.`);
  }
  try {
    accessSync(path, constants.X_OK);
  } catch {
    throw badInput(`${setting}: ${path} is not executable. Run \`chmod +x\` on it.`);
  }
  const info = await buildInfo(path);
  const built = (key: string): string | undefined =>
    info?.Settings?.find(({ Key }) => Key === key)?.Value;
  const target = `${built("GOOS")}/${built("GOARCH")}`;
  const needed = `${os}/${hostPlatform.GOARCH}`;
  if (built("GOOS") && target !== needed) {
    throw badInput(
      `${setting}: ${path} was built for ${target}. Rebuild it with GOOS=${os} GOARCH=${hostPlatform.GOARCH}.`,
    );
  }
  const isScript = Buffer.concat([...chunksOf(path, 0, 2)]).toString() === "#!";
  return { binary: { setting, path, sha256: sha256Of(chunksOf(path)), isScript }, buildInfo: info };
}

/** A warning if the checkout has Go sources that changed after the binary was built. */
export function staleness(checkout: string, binary: string): string[] {
  const builtAt = statSync(binary).mtimeMs;
  const newer = goSources(checkout).find((file) => statSync(file).mtimeMs > builtAt);
  return newer ? [`${binary} is older than ${newer}. Rebuild it to test your latest changes.`] : [];
}

function goSources(folder: string): string[] {
  return filesBelow(folder, (name) => !/^(\.|vendor$)/.test(name))
    .filter((file) => /(^|\/)go\.mod$|(?<!_test)\.go$/.test(file))
    .map((file) => join(folder, file));
}

/** The checkout's commit, marked if tracked files have changed; nothing outside a git repository. */
export function commitOf(checkout: string): Promise<string | undefined> {
  const args = ["--git-dir=.git", "describe", "--always", "--dirty", "--exclude=*"];
  return run("git", args, { cwd: checkout }).catch(() => undefined);
}
