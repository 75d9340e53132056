import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import type { StackFolder } from "../../lib/paths.ts";
import type { OwnBinary } from "../../lib/slots/binary.ts";
import type { Binary } from "../../lib/slots/executable.ts";
import { type RigArgs, type RigResource, rigResource } from "../plugin/resource.ts";

export const loopback = "127.0.0.1";

export type Certificate = RigResource<"Certificate">;

/** A changed `sha256` restarts the daemon. */
type Program = Binary | { path: string; sha256: pulumi.Input<string> };

type DaemonArgs = Pick<RigArgs<"Daemon">, "args" | "ready"> & {
  executable: Program;
  env?: RigArgs<"Daemon">["env"];
  failWhenForbidden?: boolean;
};

/** The ports, files and processes of one stack on this machine. */
export class Host {
  readonly root: RigResource<"Folder">;
  readonly daemons: string[] = [];
  private readonly programs = new Map<string, pulumi.Output<string>>();

  constructor(readonly folder: StackFolder) {
    this.root = rigResource("Folder", "stack-folder", { path: folder.path }, {});
  }

  port(name: string, parent: pulumi.Resource): pulumi.Output<number> {
    return rigResource("Port", name, { folder: this.root.path }, { parent }).port;
  }

  /** Writes a private file and returns its path. */
  file(name: string, args: RigArgs<"File">, parent: pulumi.Resource): pulumi.Output<string> {
    return rigResource("File", name, args, { parent, dependsOn: this.root }).path;
  }

  certificate(
    name: string,
    { issuer, ...args }: Omit<RigArgs<"Certificate">, "path" | "issuer"> & { issuer?: Certificate },
    parent: pulumi.Resource,
  ): Certificate {
    const signed = issuer && { issuer: { path: issuer.path, certificate: issuer.certificate } };
    const inputs = { ...args, ...signed, path: this.folder.keyPair(name) };
    return rigResource("Certificate", name, inputs, { parent, dependsOn: this.root });
  }

  /** The program's path, once it exists. */
  program(executable: Program): pulumi.Input<string> {
    if ("setting" in executable) return this.copy(executable);
    if (!("build" in executable)) return executable.path;
    const { build: name, path, os, release } = executable;
    const built =
      this.programs.get(name) ?? rigResource("Program", name, { name, path, os, release }, {}).path;
    this.programs.set(name, built);
    return built;
  }

  private copy(binary: OwnBinary): pulumi.Output<string> {
    const { setting, sha256, path: source, isScript } = binary;
    const inputs = { source, sha256, path: this.folder.copyOf(binary) };
    const path =
      this.programs.get(setting) ??
      rigResource("BinaryCopy", setting, inputs, { dependsOn: this.root })[
        isScript ? "source" : "path"
      ];
    this.programs.set(setting, path);
    return path;
  }

  daemon(
    name: string,
    { executable, ...args }: DaemonArgs,
    opts: pulumi.ResourceOptions,
  ): RigResource<"Daemon"> {
    this.daemons.push(name);
    const inputs = {
      ...args,
      name,
      folder: this.root.path,
      file: this.program(executable),
      env: args.env ?? {},
      failWhenForbidden: args.failWhenForbidden ?? false,
      triggers: "sha256" in executable ? [executable.sha256] : [],
    };
    return rigResource("Daemon", name, inputs, opts);
  }
}

export function privateKey(pair: Certificate): pulumi.Output<string> {
  // Through the certificate, which is unknown in a preview until the key exists.
  const key = pulumi
    .all([pair.path, pair.certificate])
    .apply(([path]) => readFileSync(join(path, "tls.key"), "utf8"));
  return pulumi.secret(key);
}
