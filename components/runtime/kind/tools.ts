import * as command from "@pulumi/command";
import * as docker from "@pulumi/docker";
import * as pulumi from "@pulumi/pulumi";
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
    // The plugin dials Docker as soon as its settings are known. In the preview of an empty stack
    // this one is not, so that needs no Docker.
    const disableDockerDaemonCheck = host.root.id.apply(() => true);
    this.docker = new docker.Provider("docker", { disableDockerDaemonCheck });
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
      // Only a trigger runs it again, not a kind program that has moved.
      { ...args, environment, update: ":", logging: "none", addPreviousOutputInEnv: false },
      { parent, provider: this.commands, deleteBeforeReplace: true },
    );
  }
}
