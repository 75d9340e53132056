import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { go } from "./go.ts";
import { moduleSource } from "./upstream.ts";
import { type GoModule, modules, type Project } from "./versions.ts";

/** Writes a Go module in `folder` from which that release builds, with the dependencies that it names itself. */
export async function writeModuleFor(
  project: Project,
  version: string,
  folder: string,
): Promise<void> {
  const release: GoModule = { path: modules[project].path, version };
  const source = await moduleSource(release);
  const own = JSON.parse(await go(["mod", "edit", "-json", join(source, "go.mod")])) as {
    Go: string;
    Replace: { Old: { Path: string }; New: { Path: string; Version?: string } }[] | null;
  };
  // What it takes from its own repository is published under these versions.
  const sibling = project === "kubernetes" ? version.replace("v1.", "v0.") : version;
  const replaced = (own.Replace ?? []).map(({ Old, New }) => {
    const target = New.Version ? `${New.Path} ${New.Version}` : `${Old.Path} ${sibling}`;
    return `replace ${Old.Path} => ${target}`;
  });
  const lines = ["module release", `go ${own.Go}`, `require ${release.path} ${version}`];
  writeFileSync(join(folder, "go.mod"), `${[...lines, ...replaced].join("\n")}\n`);
}
