import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Subject } from "../description.ts";
import { badInput } from "../errors.ts";
import { type Manifest, ofKind, readManifests } from "../manifests.ts";
import { rbacIn } from "../rbac.ts";
import type { Settings } from "../settings.ts";
import { coreCrds } from "../toolchain/upstream.ts";
import { goRoot, modules } from "../toolchain/versions.ts";
import { commitOf, inspectBinary, staleness } from "./binary.ts";
import { type Executable, executable } from "./executable.ts";

/** The Karpenter provider under test, with the CRDs and RBAC that it ships. */
export interface ProviderSlot {
  subject: Subject;
  executable: Executable;
  crds: Manifest[];
  rbac: Manifest[];
  featureGates: Record<string, boolean>;
}

const checkoutLayout = {
  binary: "bin/karpenter-clusterapi-controller",
  crds: "pkg/apis/crds",
  rbac: "test/resources/karpenter-install.yaml",
};

const requiredCrds = [
  "nodeclaims.karpenter.sh",
  "nodepools.karpenter.sh",
  "clusterapinodeclasses.karpenter.cluster.x-k8s.io",
];

export function resolveProvider(settings: Settings): Promise<ProviderSlot> {
  return settings.provider
    ? usersProvider(settings.provider, settings)
    : referenceProvider(settings);
}

async function referenceProvider(settings: Settings): Promise<ProviderSlot> {
  const manifests = join(goRoot, "cmd", "reference-provider", "manifests");
  const crds = [await coreCrds(), join(manifests, "crds")].flatMap(readManifests);
  const gates = { NodeRepair: true, NodeOverlay: true, StaticCapacity: true, CapacityBuffer: true };
  return {
    subject: {
      name: "reference-provider",
      source: "built-in",
      karpenterVersion: modules.karpenter.version,
      selfTest: true,
      warnings: [],
    },
    executable: await executable("reference-provider", settings),
    crds: crds.filter(({ metadata }) => requiredCrds.includes(metadata.name)),
    rbac: rbacIn(join(manifests, "rbac.yaml")),
    featureGates: { ...gates, ...settings.featureGates },
  };
}

async function usersProvider(source: string, settings: Settings): Promise<ProviderSlot> {
  const stat = statSync(source, { throwIfNoEntry: false });
  if (!stat) {
    throw badInput(
      `provider: ${source} does not exist. Name a checkout or a built binary; ` +
        "the process runtime cannot run an image.",
    );
  }
  const isCheckout = stat.isDirectory();
  const locate = (part: "crds" | "rbac"): string => {
    const path = settings[part] ?? join(source, checkoutLayout[part]);
    if (settings[part] || (isCheckout && existsSync(path))) return path;
    throw badInput(
      isCheckout
        ? `provider: ${source} is no provider checkout, as it lacks ${checkoutLayout[part]}. ` +
            `Name the checkout's top folder, or give --${part}.`
        : `provider: ${source} is a binary, which brings no manifests. Give --crds and --rbac too.`,
    );
  };
  const crds = providerCrdsIn(locate("crds"));
  const rbac = rbacIn(locate("rbac"));
  const binary = isCheckout ? join(source, checkoutLayout.binary) : source;
  const { path, sha256, buildInfo } = await inspectBinary("provider", binary);
  const core = buildInfo?.Deps?.find(({ Path }) => Path === modules.karpenter.path);
  const warnings = isCheckout ? staleness(source, path) : [];
  if (!core) warnings.push(`${path} does not record which Karpenter release it was built on.`);
  return {
    subject: {
      name: basename(source),
      source,
      karpenterVersion: core?.Version ?? "unknown",
      selfTest: false,
      sha256,
      commit: isCheckout ? await commitOf(source) : undefined,
      warnings,
    },
    executable: { path, sha256 },
    crds,
    rbac,
    featureGates: settings.featureGates,
  };
}

function providerCrdsIn(path: string): Manifest[] {
  const crds = ofKind(readManifests(path), "CustomResourceDefinition");
  const missing = requiredCrds.filter((name) => !crds.some((crd) => crd.metadata.name === name));
  if (missing.length > 0) {
    throw badInput(
      `crds: ${path} lacks ${missing.join(" and ")}. Name the folder that has them all.`,
    );
  }
  return crds;
}
