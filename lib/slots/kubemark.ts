import { existsSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../errors.ts";
import { isImage } from "../host/images.ts";
import { type Manifest, ofKind, readManifests } from "../kubernetes/manifests.ts";
import { grant, rbacIn, rulesOf } from "../kubernetes/rbac.ts";
import type { Settings } from "../settings/index.ts";
import { downloaded } from "../toolchain/upstream.ts";
import { goRoot } from "../toolchain/versions.ts";
import { inspectBinary, staleness } from "./binary.ts";
import { controllerOs, type Executable, executable, image } from "./executable.ts";

/** The controller behind KubemarkMachines, with the CRDs and RBAC that it ships. */
export interface KubemarkSlot {
  executable: Executable;
  args: string[];
  crds: Manifest[];
  rbac: Manifest[];
  warnings: string[];
}

export const builtInManifests = join(goRoot, "cmd", "kubemark-controller", "manifests");

const machineCrd = "kubemarkmachines.infrastructure.cluster.x-k8s.io";

export async function resolveKubemark(settings: Settings): Promise<KubemarkSlot> {
  const { kubemark, kubemarkManifest } = settings;
  if (kubemarkManifest) return upstreamRelease(kubemarkManifest, settings);
  if (kubemark) return upstreamCheckout(kubemark, settings);
  return {
    executable: await executable("kubemark-controller", settings),
    args: ["machines"],
    crds: readManifests(join(builtInManifests, "crds.yaml")),
    rbac: rbacIn(join(builtInManifests, "rbac.yaml")),
    warnings: [],
  };
}

async function upstreamCheckout(checkout: string, settings: Settings): Promise<KubemarkSlot> {
  const parts = ["crd/bases", "rbac/role.yaml"].map((part) => join(checkout, "config", part));
  const manifests = parts.filter(existsSync).flatMap(readManifests);
  if (!hasMachineCrd(manifests)) {
    throw badInput(
      `kubemark: ${checkout} has no KubemarkMachine CRD in config/crd/bases. Name a checkout of ` +
        "cluster-api-provider-kubemark, or an image with --kubemark-manifest.",
    );
  }
  const path = join(checkout, "bin", "manager");
  const { binary } = await inspectBinary("kubemark", path, controllerOs(settings));
  return upstream(binary, manifests, staleness(checkout, path));
}

async function upstreamRelease(source: string, settings: Settings): Promise<KubemarkSlot> {
  const manifests = readManifests(await downloaded("kubemarkManifest", source));
  const [deployment] = ofKind(manifests, "Deployment") as {
    spec?: { template?: { spec?: { containers?: { image?: string }[] } } };
  }[];
  const reference = settings.kubemark ?? deployment?.spec?.template?.spec?.containers?.[0]?.image;
  if (!hasMachineCrd(manifests) || !reference || !isImage(reference)) {
    throw badInput(
      `kubemarkManifest: ${source} must hold the KubemarkMachine CRD and name an image. Use a ` +
        "release's infrastructure-components.yaml, and set kubemark only to another image.",
    );
  }
  const floats = `The Kubemark controller's image, ${reference}, may change from run to run, and may be for amd64 alone. Pin one with --kubemark IMAGE@sha256:….`;
  const warnings = reference.endsWith(":latest") ? [floats] : [];
  return upstream(await image(reference, settings), manifests, warnings);
}

function hasMachineCrd(manifests: Manifest[]): boolean {
  return manifests.some(({ metadata }) => metadata.name === machineCrd);
}

function upstream(program: Executable, manifests: Manifest[], warnings: string[]): KubemarkSlot {
  // A checkout leaves these to kustomize.
  const labels = { "cluster.x-k8s.io/v1beta1": "v1alpha4", "cluster.x-k8s.io/v1beta2": "v1alpha4" };
  const account = { namespace: "capk-system", name: "kubemark-controller" };
  return {
    executable: program,
    args: ["--diagnostics-address=0"],
    crds: ofKind(manifests, "CustomResourceDefinition").map((crd) => ({
      ...crd,
      metadata: { labels, ...crd.metadata },
    })),
    rbac: grant(account, rulesOf(ofKind(manifests, "ClusterRole"))),
    warnings,
  };
}
