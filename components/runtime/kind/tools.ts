import * as command from "@pulumi/command";
import * as docker from "@pulumi/docker";
import * as pulumi from "@pulumi/pulumi";
import { contextHost } from "../../../lib/host/docker.ts";
import type { Binary } from "../../../lib/slots/executable.ts";
import type { Host } from "../host.ts";

type Shell = Pick<command.local.CommandArgs, "create" | "delete" | "triggers"> & {
  environment: Record<string, pulumi.Input<string>>;
};

/** Docker and the kind program, as one stack uses them. */
export class Tools {
  readonly docker: docker.Provider;
  private readonly commands = new command.Provider("command");

  constructor(
    readonly host: Host,
    private readonly kind: Binary,
  ) {
    // The plugin connects to Docker once its settings are known. This value is unknown in the
    // preview of an empty stack, so that preview needs no Docker.
    const disableDockerDaemonCheck = host.root.id.apply(() => true);
    // The plugin does not read Docker's contexts, by which Colima and rootless Docker are found.
    const engine = host.root.id.apply(contextHost) as pulumi.Output<string>;
    this.docker = new docker.Provider("docker", { disableDockerDaemonCheck, host: engine });
  }

  /** A script that finds the kind program in `$KIND`. Values reach it only as variables. */
  shell(name: string, args: Shell, parent: pulumi.Resource): command.local.Command {
    const environment = {
      KIND: this.host.program(this.kind),
      KIND_EXPERIMENTAL_PROVIDER: "docker",
      // kind edits this file, which would otherwise be the user's own.
      KUBECONFIG: "/dev/null",
      ...args.environment,
    };
    return new command.local.Command(
      name,
      // The no-op update keeps a new path to kind from running the script again. Only triggers do.
      { ...args, environment, update: ":", logging: "none", addPreviousOutputInEnv: false },
      { parent, provider: this.commands, deleteBeforeReplace: true },
    );
  }
}
