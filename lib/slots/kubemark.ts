import { existsSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../errors.ts";
import { type Manifest, readManifests } from "../manifests.ts";
import { grant, rbacIn, rulesOf } from "../rbac.ts";
import type { Settings } from "../settings.ts";
import { goRoot } from "../toolchain/versions.ts";
import { inspectBinary, staleness } from "./binary.ts";
import { type Executable, executable } from "./executable.ts";

/** The controller behind KubemarkMachines, with the CRDs and RBAC that it ships. */
export interface KubemarkSlot {
  executable: Executable;
  args: string[];
  crds: Manifest[];
  rbac: Manifest[];
  warnings: string[];
}

export const builtInManifests = join(goRoot, "cmd", "kubemark-controller", "manifests");

export async function resolveKubemark(settings: Settings): Promise<KubemarkSlot> {
  if (settings.kubemark) return upstreamCheckout(settings.kubemark);
  return {
    executable: await executable("kubemark-controller", settings),
    args: ["machines"],
    crds: readManifests(join(builtInManifests, "crds")),
    rbac: rbacIn(join(builtInManifests, "rbac.yaml")),
    warnings: [],
  };
}

async function upstreamCheckout(checkout: string): Promise<KubemarkSlot> {
  const crds = join(checkout, "config", "crd", "bases");
  if (!existsSync(join(crds, "infrastructure.cluster.x-k8s.io_kubemarkmachines.yaml"))) {
    throw badInput(
      `kubemark: ${checkout} has no KubemarkMachine CRD in config/crd/bases. ` +
        "Name a checkout of cluster-api-provider-kubemark.",
    );
  }
  const { path, sha256 } = await inspectBinary("kubemark", join(checkout, "bin", "manager"));
  const rules = rulesOf(readManifests(join(checkout, "config", "rbac", "role.yaml")));
  // Upstream leaves these to kustomize.
  const contracts = {
    "cluster.x-k8s.io/v1beta1": "v1alpha4",
    "cluster.x-k8s.io/v1beta2": "v1alpha4",
  };
  return {
    executable: { path, sha256 },
    args: ["--diagnostics-address=0"],
    crds: readManifests(crds).map((crd) => ({
      ...crd,
      metadata: { ...crd.metadata, labels: contracts },
    })),
    rbac: grant({ namespace: "capk-system", name: "kubemark-controller" }, rules),
    warnings: staleness(checkout, path),
  };
}
