// The program of a provider that takes the place of the stack's own.
import { badInput } from "../../../lib/errors.ts";
import { contentHash, sha256 } from "../../../lib/hash.ts";
import { run } from "../../../lib/host/exec.ts";
import { writeImageContext } from "../../../lib/host/image-context.ts";
import { imageLoadingScript, imagePrefix } from "../../../lib/host/kind-clusters.ts";
import { withScratch } from "../../../lib/host/scratch.ts";
import { nonRootUser } from "../../../lib/kubernetes/blueprint.ts";
import type { Settings } from "../../../lib/settings/index.ts";
import type { Binary, Executable } from "../../../lib/slots/executable.ts";
import { hostPlatform } from "../../../lib/toolchain/go.ts";
import { ensureProgram } from "../../../lib/toolchain/programs.ts";

/** The report names the binary as it was when the run began. */
export async function unchangedPathOf(binary: Binary): Promise<string> {
  if ("build" in binary) return ensureProgram(binary);
  if (contentHash(binary.path) === binary.sha256) return binary.path;
  throw badInput(`${binary.path} changed during the run. Let its build finish, and run again.`);
}

const loaded = new Map<string, Promise<string>>();

/** The name of an image of the program that the kind cluster holds, or can pull. It goes with the cluster. */
export function imageIn(
  cluster: string,
  executable: Executable,
  entrypoint: string,
  { programs }: Settings,
): Promise<string> {
  const key = sha256(JSON.stringify([cluster, executable, entrypoint])).slice(0, 12);
  const platform = `linux/${hostPlatform.GOARCH}`;
  const wrap = (binary: Binary): Promise<string> =>
    withScratch(async (path) => {
      const name = `${imagePrefix(cluster)}/replacement-${key}:built`;
      await writeImageContext({
        path,
        binary: await unchangedPathOf(binary),
        entrypoint,
        user: nonRootUser,
      });
      await run("docker", ["build", `--platform=${platform}`, `--tag=${name}`, path]);
      return name;
    });
  const load = async (): Promise<string> => {
    if ("image" in executable && !executable.sha256) return executable.image;
    const image = "image" in executable ? executable.image : await wrap(executable);
    const env = {
      KIND: programs.kind ?? (await ensureProgram("kind")),
      KIND_EXPERIMENTAL_PROVIDER: "docker",
      NAME: cluster,
      IMAGE: image,
      PLATFORM: platform,
    };
    await run("sh", ["-c", imageLoadingScript()], { env });
    return image;
  };
  const image = loaded.get(key) ?? load();
  loaded.set(key, image);
  return image;
}
