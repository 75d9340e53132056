import { existsSync } from "node:fs";
import { run } from "./exec.ts";

const reference = /^[a-z0-9][\w.:/-]*(:\w[\w.-]{0,127}|@sha256:[0-9a-f]{64})$/i;
const publicRegistry = /^(docker\.io|registry\.k8s\.io|quay\.io|gcr\.io|ghcr\.io)(?=\/)/;

/** An image is named with a tag or a digest, which also tells it from a path. */
export function isImage(text: string): boolean {
  return reference.test(text) && !existsSync(text);
}

/** The image as the mirror serves it. One from a private registry, or from none, stays as it is. */
export function mirrored(image: string, mirror: string | undefined): string {
  return mirror ? image.replace(publicRegistry, () => mirror) : image;
}

/** The hash of the image that Docker holds under this name, if it runs and holds one. */
export function localImageHash(image: string): Promise<string | undefined> {
  return run("docker", ["image", "inspect", "--format={{.Id}}", image]).then(
    (id) => id.replace("sha256:", ""),
    () => undefined,
  );
}

/** The release that an image's tag names, if it names one. */
export function releaseInTag(image: string): string | undefined {
  return /:(v\d+\.\d+\.\d+)(@|$)/.exec(image)?.[1];
}
