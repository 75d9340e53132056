import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { programPath } from "../../../lib/toolchain/programs.ts";
import { coreCrds } from "../../../lib/toolchain/upstream.ts";
import { goRoot } from "../../../lib/toolchain/versions.ts";

type Checkout = Record<"path" | "binary" | "rbac" | "nodePoolCrd", string>;

/** The reference provider, laid out as a user's checkout, to be broken or rebuilt. */
export async function providerCheckout(path: string): Promise<Checkout> {
  const manifests = join(goRoot, "cmd", "reference-provider", "manifests");
  const binary = join(path, "bin/karpenter-clusterapi-controller");
  const rbac = join(path, "test/resources/karpenter-install.yaml");
  const crds = join(path, "pkg/apis/crds");
  cpSync(programPath("reference-provider"), binary);
  cpSync(join(manifests, "rbac.yaml"), rbac);
  cpSync(join(manifests, "crds"), crds, { recursive: true });
  // A copy would be read-only, as all of Go's module cache is.
  for (const file of ["karpenter.sh_nodeclaims.yaml", "karpenter.sh_nodepools.yaml"])
    writeFileSync(join(crds, file), readFileSync(join(await coreCrds(), file)));
  return { path, binary, rbac, nodePoolCrd: join(crds, "karpenter.sh_nodepools.yaml") };
}
