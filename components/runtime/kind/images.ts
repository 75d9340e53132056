import * as docker from "@pulumi/docker";
import * as pulumi from "@pulumi/pulumi";
import { sha256 } from "../../../lib/hash.ts";
import { imageLoadingScript, imagePrefix } from "../../../lib/host/kind-clusters.ts";
import type { Binary, Executable } from "../../../lib/slots/executable.ts";
import { hostPlatform } from "../../../lib/toolchain/go.ts";
import { rigResource } from "../../plugin/resource.ts";
import type { KindCluster } from "./cluster.ts";
import type { Tools } from "./tools.ts";

const platform = `linux/${hostPlatform.GOARCH}`;

export interface ImageArgs {
  executable: Executable;
  /** The cluster whose removal also removes the image from Docker. */
  owner: KindCluster;
  /** The kind cluster to load it into, if not the owner. */
  into?: string;
  /** How a binary is wrapped. */
  entrypoint: string;
  user: number;
  tag: string;
}

/** The name of an image that the cluster holds, or can pull. */
export function provideImage(
  tools: Tools,
  name: string,
  args: ImageArgs,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const { executable, owner, into = owner.kindName } = args;
  if ("image" in executable && !executable.sha256) return pulumi.output(executable.image);
  const image =
    "image" in executable ? executable.image : wrap(tools, name, executable, args, parent);
  const loaded = tools.shell(
    `${name}-image`,
    {
      create: imageLoadingScript(),
      environment: { NAME: into, IMAGE: image, PLATFORM: platform },
      triggers: [owner.instance, into, image, contentOf(executable)],
    },
    parent,
  );
  return pulumi.all([image, loaded.id]).apply(([reference]) => reference);
}

/** A key that changes with the program. The path of a program that the rig builds has a hash in it. */
export function contentOf(executable: Executable): string {
  return "build" in executable ? executable.path : (executable.sha256 ?? "");
}

function wrap(
  { host, docker: provider }: Tools,
  name: string,
  binary: Binary,
  { owner, entrypoint, user, tag }: ImageArgs,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  // The hash goes in the repository name, because a hollow pod's tag must be its Machine's version.
  const key = owner.instance.apply((instance) =>
    sha256(instance, contentOf(binary), entrypoint).slice(0, 12),
  );
  const path = key.apply((hash) => host.folder.workDir(`${name}-image-${hash}`));
  const context = rigResource(
    "ImageContext",
    name,
    { path, binary: host.program(binary), entrypoint, user },
    { parent },
  );
  const built = new docker.Image(
    name,
    {
      imageName: pulumi.interpolate`${imagePrefix(owner.kindName)}/${name}-${key}:${tag}`,
      build: { context: context.path, platform },
      skipPush: true,
    },
    { parent, provider },
  );
  return built.imageName;
}
