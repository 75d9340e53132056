import { randomBytes } from "node:crypto";
import { existsSync, linkSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import semver from "semver";
import { messageOf, RigError } from "../../lib/errors.ts";
import { run, shellQuote } from "../../lib/host/exec.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { runMark, runVariable } from "../../lib/host/orphans.ts";
import { rigCache, rigHome } from "../../lib/paths.ts";
import type { Settings } from "../../lib/settings/index.ts";
import { isBuilt, type ProgramName, programPath } from "../../lib/toolchain/programs.ts";
import { modules, pluginVersion } from "../../lib/toolchain/versions.ts";
import { buildMissing } from "../build.ts";
import { interruption } from "../interruption.ts";

export interface PulumiInstall {
  cli: string;
  /** Points Pulumi at the rig's own plugins and passphrase, away from the user's login. */
  env: Record<string, string>;
}

function onPath(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder && !folder.startsWith(rigCache()))
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/** The user's own Pulumi CLI, unless it is older than the one that the rig would build. */
export async function cliOnPath(): Promise<string | undefined> {
  const cli = onPath("pulumi");
  if (!cli) return undefined;
  const version = await run(cli, ["version"], { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } });
  return semver.gte(semver.coerce(version) ?? "0.0.0", modules.pulumi.version) ? cli : undefined;
}

/** Whether Pulumi can run without building anything first. */
export async function hasPulumi(own: Settings["programs"]): Promise<boolean> {
  const has = (name: ProgramName): boolean => Boolean(own[name]) || isBuilt(name);
  const hasCli =
    Boolean(own.pulumi ?? (await cliOnPath())) || (has("pulumi") && has("pulumi-language-nodejs"));
  return hasCli && has("pulumi-resource-kubernetes");
}

/** Makes sure of a Pulumi CLI, its plugins, a local backend and that backend's passphrase. */
export async function installPulumi(own: Settings["programs"]): Promise<PulumiInstall> {
  const home = join(rigHome(), "pulumi");
  const usersCli = own.pulumi ?? (await cliOnPath());
  const locate = (name: ProgramName): string => own[name] ?? programPath(name);
  const plugin = (folder: string, name: ProgramName, ...flags: string[]): void => {
    const script = join(home, "plugins", folder, name);
    writePrivate(
      script,
      // The variable lets `rig destroy` find this process if a plain `pulumi` is killed.
      `#!/bin/sh\nexport ${runVariable}="\${${runVariable}:-${runMark("$PPID")}}"\nexec ${[locate(name), ...flags].map(shellQuote).join(" ")} "$@"\n`,
      0o700,
    );
  };

  const ensure = (...names: ProgramName[]): Promise<void> =>
    buildMissing(names.filter((name) => !own[name]).map((build) => ({ build })));

  await ensure("pulumi-resource-kubernetes");
  plugin(`resource-kubernetes-v${pluginVersion("kubernetes")}`, "pulumi-resource-kubernetes");
  if (!usersCli) {
    await ensure("pulumi", "pulumi-language-nodejs");
    // The newest language host that is a Go module ignores the options in Pulumi.yaml.
    plugin(
      "language-nodejs-v3.68.0",
      "pulumi-language-nodejs",
      "-typescript=false",
      "-nodeargs=--import tsx",
    );
  }
  const cli = usersCli ?? locate("pulumi");
  return {
    cli,
    env: {
      ...(!usersCli || own.pulumi
        ? { PATH: [dirname(cli), process.env.PATH].join(delimiter) }
        : {}),
      ...directToLoopback(),
      RIG_CACHE: rigCache(),
      PULUMI_HOME: home,
      PULUMI_CONFIG_PASSPHRASE_FILE: ensurePassphrase(),
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    },
  };
}

/** Downloads the plugins of the kind runtime, unless Pulumi has them or will find them on PATH. */
export async function installKindPlugins({ cli, env }: PulumiInstall): Promise<void> {
  for (const name of ["command", "docker"] as const) {
    if (onPath(`pulumi-resource-${name}`)) continue;
    const args = ["plugin", "install", "resource", name, pluginVersion(name)];
    await run(cli, args, { env, cancelSignal: interruption }).catch((error: unknown) => {
      throw new RigError(
        `The kind runtime needs Pulumi's ${name} plugin, which could not be downloaded. ` +
          `Put pulumi-resource-${name} on PATH, or use --runtime process.\n${messageOf(error)}`,
      );
    });
  }
}

/** Node's gRPC would reach even the engine on loopback through a proxy. */
function directToLoopback(): Record<string, string> {
  const { grpc_proxy, https_proxy, http_proxy, no_grpc_proxy, no_proxy } = process.env;
  if (!(grpc_proxy || https_proxy || http_proxy)) return {};
  return { no_grpc_proxy: ["127.0.0.1", no_grpc_proxy || no_proxy].filter(Boolean).join(",") };
}

function ensurePassphrase(): string {
  const path = join(rigHome(), "passphrase");
  if (existsSync(path)) return path;
  const draft = `${path}.${process.pid}`;
  writePrivate(draft, randomBytes(32).toString("hex"));
  try {
    // Unlike a rename, a link cannot replace the passphrase of a run that got there first.
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  return path;
}
