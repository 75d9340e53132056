// Builds the newest Pulumi CLI that the rig is tested with. `make test-all` runs the main job on it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rigCache } from "../lib/paths.ts";
import { ensureCached } from "../lib/toolchain/cache.ts";
import { go } from "../lib/toolchain/go.ts";
import { ensureProgram } from "../lib/toolchain/programs.ts";
import { moduleSource } from "../lib/toolchain/upstream.ts";
import { modules } from "../lib/toolchain/versions.ts";

const version = "v3.277.0";
const sdk = "github.com/pulumi/pulumi/sdk/v3";
const folder = join(rigCache(), "programs", `pulumi-${version}`);

await ensureCached(folder, async (draft) => {
  const cwd = await moduleSource({ path: modules.pulumi.path, version });
  // Its own go.mod pins all that it needs, but takes the SDK from a neighbouring folder.
  for (const file of ["go.mod", "go.sum"])
    writeFileSync(join(draft, file), readFileSync(join(cwd, file)));
  const modfile = `-modfile=${join(draft, "go.mod")}`;
  await go(["mod", "edit", modfile, `-dropreplace=${sdk}`], { cwd });
  await go(["mod", "download", modfile, sdk], { cwd });
  const ldflags = `-ldflags=-s -w -X ${sdk}/go/common/version.Version=${version}`;
  await go(["build", modfile, ldflags, "-o", draft, "./cmd/pulumi"], { cwd });
});
// The CLI needs a language host, which set-up skips where a Pulumi is on PATH.
await ensureProgram("pulumi-language-nodejs");
console.log(join(folder, "pulumi"));
