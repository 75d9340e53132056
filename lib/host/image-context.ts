import { chmodSync, copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "./exec.ts";
import { writePrivate } from "./files.ts";

export interface ImageContext {
  path: string;
  binary: string;
  /** The binary's path in the image. */
  entrypoint: string;
  user: number;
}

/** A plain `go build` on Linux links against the host's C library. A static binary lists none. */
async function sharedLibraries(binary: string): Promise<string[]> {
  const listing = await run("ldd", [binary]).catch(() => "");
  return listing.match(/\/\S+(?= \(0x)/g) ?? [];
}

/** Fills a folder from which Docker builds an image of one binary, with no base image to pull. */
export async function writeImageContext({
  path,
  binary,
  entrypoint,
  user,
}: ImageContext): Promise<void> {
  const dockerfile = [
    "FROM scratch",
    "COPY root /",
    `USER ${user}`,
    `ENTRYPOINT ${JSON.stringify([entrypoint])}`,
  ];
  writePrivate(join(path, "Dockerfile"), `${dockerfile.join("\n")}\n`);
  const root = join(path, "root");
  const libraries = (await sharedLibraries(binary)).map((file) => [file, file] as const);
  for (const [from, to] of [[binary, entrypoint] as const, ...libraries]) {
    // Joined to "/" first, so that no ".." in a manifest's command leads out of the folder.
    const target = join(root, join("/", to));
    mkdirSync(dirname(target), { recursive: true });
    copyFileSync(from, target);
  }
  // The kubelet looks a user up, and exits if there is no such file.
  writePrivate(join(root, "etc", "passwd"), `rig:x:${user}:${user}::/tmp:/none\n`);
  mkdirSync(join(root, "tmp"), { recursive: true });
  for (const file of readdirSync(root, { recursive: true, encoding: "utf8" })) {
    chmodSync(join(root, file), file === "tmp" ? 0o1777 : 0o755);
  }
}
