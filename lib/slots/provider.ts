import { existsSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { allChecked, badInput, culpritOf, messageOf } from "../errors.ts";
import { isImage } from "../host/images.ts";
import { type Manifest, ofKind, readManifests } from "../kubernetes/manifests.ts";
import { rbacIn, rbacKinds, rbacOf } from "../kubernetes/rbac.ts";
import {
  externalProvider,
  hasBuiltInKubemark,
  selfTest,
  type Settings,
} from "../settings/index.ts";
import type { Subject } from "../stack/description.ts";
import { coreCrds } from "../toolchain/upstream.ts";
import { goRoot, modules } from "../toolchain/versions.ts";
import { commitOf, inspectBinary, staleness } from "./binary.ts";
import { renderChart } from "./chart.ts";
import { controllerOs, type Executable, executable, image } from "./executable.ts";

/** The Karpenter provider under test, with the manifests that it ships. */
export interface ProviderSlot {
  subject: Subject;
  /** Absent for a provider that the user starts. */
  executable?: Executable;
  crds: Manifest[];
  rbac: Manifest[];
  /** Its own for the management cluster, if it ships any. */
  managementRbac?: Manifest[];
  /** The rest of its chart or manifests, such as its Deployment. */
  shipped: Manifest[];
  featureGates: Record<string, boolean>;
}

const checkoutLayout = {
  binary: "bin/karpenter-clusterapi-controller",
  crds: "pkg/apis/crds",
  rbac: "test/resources/karpenter-install.yaml",
  chart: "charts/karpenter",
};

const crdKind = "CustomResourceDefinition";
const requiredCrds = [
  "nodeclaims.karpenter.sh",
  "nodepools.karpenter.sh",
  "clusterapinodeclasses.karpenter.cluster.x-k8s.io",
];

/** Off by core's default, and needed by some of its specs. */
const optionalGates = ["NodeRepair", "NodeOverlay", "StaticCapacity", "CapacityBuffer"];

function gatesIn(text: string): Record<string, boolean> {
  const pairs = [...text.matchAll(/(\w+)=(\w+)/g)];
  return Object.fromEntries(pairs.map(([, gate = "", on]) => [gate, on?.toLowerCase() === "true"]));
}

export async function resolveProvider(settings: Settings): Promise<ProviderSlot> {
  const ofEnv = gatesIn(settings.providerEnv.FEATURE_GATES ?? "");
  const slot = await slotOf({ ...settings, featureGates: { ...ofEnv, ...settings.featureGates } });
  // The last flag on a command line replaces any before it.
  const flag = [...settings.providerArgs.join(" ").matchAll(/-feature-gates[= ](\S+)/g)].at(-1);
  const featureGates = flag?.[1] ? gatesIn(flag[1]) : slot.featureGates;
  // Upstream's Kubemark controller does not hold a kubelet back.
  const canAwait = hasBuiltInKubemark(settings);
  const awaitNodeLabels = canAwait && (settings.awaitNodeLabels ?? slot.subject.selfTest);
  const { provider, managementRbac: path } = settings;
  const managementRbac = provider && path ? rbacIn(path) : undefined;
  return { ...slot, managementRbac, subject: { ...slot.subject, featureGates, awaitNodeLabels } };
}

/** The reference provider, with the gates and the kubelets that this subject has. */
export function referenceLike(subject: Subject, settings: Settings): Promise<ProviderSlot> {
  const off = Object.fromEntries(optionalGates.map((gate) => [gate, false]));
  return resolveProvider({
    ...settings,
    provider: undefined,
    providerArgs: [],
    providerEnv: {},
    featureGates: { ...off, ...subject.featureGates },
    awaitNodeLabels: subject.awaitNodeLabels ?? false,
  });
}

/** The provider of `--against` or `--upgrade-from`, set up as the first is. A binary or an image takes the first's manifests. */
export async function resolveSecondProvider(
  setting: "against" | "upgradeFrom",
  subject: Subject,
  settings: Settings,
): Promise<ProviderSlot> {
  const { [setting]: source = selfTest } = settings;
  if (source === selfTest) return referenceLike(subject, settings);
  const { featureGates = {}, awaitNodeLabels } = subject;
  const stat = statSync(source, { throwIfNoEntry: false });
  if (!stat && !isImage(source))
    throw badInput(
      `${setting}: ${source} does not exist. Name a checkout, a built binary, an image, or ${selfTest}.`,
    );
  const alike = { ...settings, featureGates, awaitNodeLabels };
  if (stat?.isDirectory()) {
    const ownManifests = { crds: undefined, rbac: undefined, chart: undefined, values: undefined };
    // A chart at the same place in both checkouts is the same way to install each.
    const { chart, provider, values } = settings;
    const twin = chart && provider && join(source, relative(provider, chart));
    const ownChart = twin && twin.startsWith(source) && existsSync(twin) && { chart: twin, values };
    return resolveProvider({ ...alike, ...ownManifests, ...ownChart, provider: source }).catch(
      (error: unknown) => {
        throw culpritOf(error) === "input" ? badInput(`${setting}: ${messageOf(error)}`) : error;
      },
    );
  }
  const program = await (stat ? binaryOf(source, undefined, settings) : imageOf(source, settings));
  const second = { ...program.subject, featureGates, awaitNodeLabels };
  return { ...(await resolveProvider(alike)), ...program, subject: second };
}

async function slotOf(settings: Settings): Promise<ProviderSlot> {
  const { provider: source, featureGates } = settings;
  if (!source) return referenceProvider(settings);
  if (source === externalProvider) return usersOwnProcess(settings);
  const stat = statSync(source, { throwIfNoEntry: false });
  if (!stat && !isImage(source)) {
    throw badInput(
      `provider: ${source} does not exist. Name a checkout, a built binary, or an image with its tag.`,
    );
  }
  const checkout = stat?.isDirectory() ? source : undefined;
  const [manifests, program] = await allChecked([
    () => manifestsOf(source, checkout, settings),
    () => (stat ? binaryOf(source, checkout, settings) : imageOf(source, settings)),
  ] as const);
  return { ...manifests, ...program, featureGates };
}

async function referenceProvider(settings: Settings): Promise<ProviderSlot> {
  const manifests = join(goRoot, "cmd", "reference-provider", "manifests");
  const crds = [await coreCrds(), join(manifests, "crds")].flatMap(readManifests);
  const gates = Object.fromEntries(optionalGates.map((gate) => [gate, true]));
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
    shipped: [],
    featureGates: { ...gates, ...settings.featureGates },
  };
}

async function usersOwnProcess(settings: Settings): Promise<ProviderSlot> {
  const hasManifests = Boolean(settings.crds ?? settings.rbac ?? settings.chart);
  const { crds, rbac } = await (hasManifests
    ? manifestsOf(externalProvider, undefined, settings)
    : referenceProvider(settings));
  const standIn =
    "The CRDs and RBAC are the reference provider's. Give --crds and --rbac for yours.";
  const subject = unknownSubject("an external provider", externalProvider);
  if (!hasManifests) subject.warnings.push(standIn);
  return { subject, crds, rbac, shipped: [], featureGates: settings.featureGates };
}

/** A provider with no binary to tell which Karpenter release it was built on. */
export function unknownSubject(name: string, source: string): Subject {
  return { name, source, karpenterVersion: "unknown", selfTest: false, warnings: [] };
}

type Program = Pick<ProviderSlot, "subject" | "executable">;

async function binaryOf(
  source: string,
  checkout: string | undefined,
  settings: Settings,
): Promise<Program> {
  const path = checkout ? join(checkout, checkoutLayout.binary) : source;
  const { binary, buildInfo } = await inspectBinary("provider", path, controllerOs(settings));
  const core = buildInfo?.Deps?.find(({ Path }) => Path === modules.karpenter.path);
  const warnings = checkout ? staleness(checkout, path) : [];
  if (!core) warnings.push(`${path} does not record which Karpenter release it was built on.`);
  return {
    subject: {
      name: basename(source),
      source,
      karpenterVersion: core?.Version ?? "unknown",
      selfTest: false,
      sha256: binary.sha256,
      commit: checkout && (await commitOf(checkout)),
      warnings,
    },
    executable: binary,
  };
}

async function imageOf(source: string, settings: Settings): Promise<Program> {
  const found = await image(source, settings);
  return {
    subject: { ...unknownSubject(source, found.image), sha256: found.sha256 },
    executable: found,
  };
}

/** The chart that is named, or else that of a checkout with no other manifests to install it. */
export function chartOf({ chart, rbac, provider }: Settings): string | undefined {
  if ((chart ?? rbac) || !provider || existsSync(join(provider, checkoutLayout.rbac))) return chart;
  return [join(provider, checkoutLayout.chart)].find(existsSync);
}

async function manifestsOf(
  source: string,
  checkout: string | undefined,
  settings: Settings,
): Promise<Pick<ProviderSlot, "crds" | "rbac" | "shipped">> {
  const chart = chartOf(settings);
  const rendered = chart && { origin: chart, objects: await renderChart(chart, settings) };
  const read = (part: "crds" | "rbac"): { origin: string; objects: Manifest[] } => {
    const inCheckout = checkout && join(checkout, checkoutLayout[part]);
    const origin = settings[part] ?? (inCheckout && existsSync(inCheckout) && inCheckout);
    if (origin) return { origin, objects: readManifests(origin) };
    if (rendered) return rendered;
    throw badInput(
      checkout
        ? `provider: ${source} is no provider checkout, as it lacks ${checkoutLayout[part]}. ` +
            `Name the checkout's top folder, or give --${part}.`
        : `provider: ${source} brings no manifests. Give --crds and --rbac too, or --chart.`,
    );
  };
  // A chart's copies of the CRDs go stale, so a checkout's own come first.
  const { origin, objects } = read("crds");
  const crds = ofKind(objects, crdKind);
  const missing = requiredCrds.filter((name) => !crds.some((crd) => crd.metadata.name === name));
  if (missing.length > 0) {
    throw badInput(
      `crds: ${origin} lacks ${missing.join(" and ")}. Name the folder that has them all.`,
    );
  }
  const install = rendered || read("rbac");
  const placedApart = [crdKind, "Namespace", ...rbacKinds];
  return {
    crds,
    rbac: rbacOf(install.objects, install.origin),
    shipped: install.objects.filter(({ kind }) => !placedApart.includes(kind)),
  };
}
