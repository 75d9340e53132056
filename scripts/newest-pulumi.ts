// Builds the newest Pulumi CLI that the rig is tested with. `make test-all` runs the main job on it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rigCache } from "../lib/paths.ts";
import { ensureCached } from "../lib/toolchain/cache.ts";
import { go } from "../lib/toolchain/go.ts";
import { modules } from "../lib/toolchain/versions.ts";

const version = "v3.277.0";
const folder = join(rigCache(), "programs", `pulumi-${version}`);

await ensureCached(folder, async (draft) => {
  // In a module of its own, as ours pins the oldest release that the rig supports.
  const cwd = join(draft, "module");
  const command = `${modules.pulumi.path}/cmd/pulumi`;
  const stamp = `-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=${version}`;
  mkdirSync(cwd);
  writeFileSync(
    join(cwd, "go.mod"),
    `module newest\n\nrequire ${modules.pulumi.path} ${version}\n`,
  );
  await go(["build", "-mod=mod", `-ldflags=-s -w ${stamp}`, "-o", draft, command], { cwd });
  rmSync(cwd, { recursive: true });
});
console.log(join(folder, "pulumi"));
