import { run, type RunOptions } from "../host/exec.ts";
import { goRoot } from "./versions.ts";

export const hostPlatform = {
  GOOS: process.platform as string,
  GOARCH: process.arch === "x64" ? "amd64" : (process.arch as string),
};

/** Builds, tests and vet all use these settings, so that each package compiles once. */
export const goEnv = {
  ...hostPlatform,
  CGO_ENABLED: "0",
  GOWORK: "off",
  GOFLAGS: "-buildvcs=false -trimpath -gcflags=all=-dwarf=false",
};

export function go(args: string[], options: RunOptions = {}): Promise<string> {
  // A lazier garbage collector makes the compiler faster.
  const env = { GOGC: "400", ...goEnv, ...options.env };
  return run("go", args, { cwd: goRoot, ...options, env });
}

export interface BuildInfo {
  Deps?: { Path: string; Version: string; Replace?: { Path: string; Version?: string } }[];
  Settings?: { Key: string; Value: string }[];
}

/** What Go recorded in a binary; nothing for any other file, such as a wrapper script. */
export async function buildInfo(binary: string): Promise<BuildInfo | undefined> {
  const json = await go(["version", "-m", "-json", binary]).catch(() => "");
  return json ? (JSON.parse(json) as BuildInfo) : undefined;
}
