import { isImage, releaseInTag } from "../host/images.ts";
import { suiteProblems } from "../toolchain/suite.ts";
import { minorOf, modules } from "../toolchain/versions.ts";
import { providerEnvProblems } from "./provider-env.ts";
import { externalProvider, hasBuiltInKubemark, type Settings, upgradeScenario } from "./schema.ts";
import { deploymentNameOf, isUntainted } from "./shape.ts";

/** A sentence for each way in which settings that are valid alone do not go together. */
export function conflicts(settings: Settings): string[] {
  const { shapes, nodes, tests, until, provider, crds, rbac, chart, values } = settings;
  const { coreDir, coreVersion } = settings;
  const problems = (["shapes", "overlays"] as const).flatMap((list) =>
    settings[list]
      .map(({ name }) => name)
      .filter((name, index, names) => names.indexOf(name) !== index)
      .map((name) => `${list} has two named ${name}: names must differ. Rename one.`),
  );
  for (const [index, shape] of shapes.entries()) {
    const name = deploymentNameOf(shape);
    const earlier = shapes.slice(0, index).find((each) => deploymentNameOf(each) === name);
    if (earlier && earlier.name !== shape.name)
      problems.push(
        `The shapes ${earlier.name} and ${shape.name} would both make the MachineDeployment ${name}. Give one a deploymentName.`,
      );
  }
  const room = shapes
    .filter((shape) => shape.capacityType === "on-demand" && isUntainted(shape))
    .reduce((sum, { max }) => sum + max, 0);
  if (until === "tests" && tests.includes("scale") && nodes > room) {
    problems.push(
      `nodes is ${nodes}: the on-demand shapes with no taint allow ${room}. Lower it, or raise a max.`,
    );
  }
  if (!provider && (crds ?? rbac ?? settings.managementRbac ?? chart)) {
    problems.push(
      "crds, rbac, managementRbac and chart describe your own provider. Set provider too, or remove them.",
    );
  }
  if (chart && rbac)
    problems.push("chart and rbac both install the provider: set only one of them.");
  if (values && !chart) problems.push(`values is ${values}: it is for a chart. Set chart too.`);
  if (coreDir && coreVersion) {
    problems.push(`coreDir is ${coreDir} and coreVersion is ${coreVersion}: set only one of them.`);
  }
  for (const name of ["managementRbac", "hollowCluster"] as const) {
    if (settings.singleCluster && settings[name])
      problems.push(`${name} is ${settings[name]}: it does not go with singleCluster. Remove one.`);
  }
  const reserving = shapes.find(({ reserved }) => reserved);
  if (reserving && !hasBuiltInKubemark(settings)) {
    problems.push(
      `The shape ${reserving.name} has a reserve, which needs the built-in Kubemark controller. Remove reserved, or kubemark.`,
    );
  }
  if (settings.providerIdFormat && !hasBuiltInKubemark(settings))
    problems.push(
      `providerIdFormat is ${settings.providerIdFormat}: it needs the built-in Kubemark controller. Remove it, or kubemark.`,
    );
  if (settings.against && settings.baseline)
    problems.push(
      "against and baseline both name something to compare with: set only one of them.",
    );
  if (settings.against && tests.includes("soak"))
    problems.push(
      `against is ${settings.against}: the soak would give the two providers different cases. Remove soak from tests, and compare on the steps files that it writes.`,
    );
  if (provider === externalProvider && (settings.parallel ?? 1) > 1) {
    problems.push(
      `parallel is ${settings.parallel}: an external provider serves one stack. Remove parallel.`,
    );
  }
  if (settings.singleCluster && settings.managementAccess !== "kubeconfig")
    problems.push(
      `managementAccess is ${settings.managementAccess}: it does not go with singleCluster. Remove one.`,
    );
  if (until === "tests" && tests.includes(upgradeScenario) && !settings.upgradeFrom)
    problems.push(
      "tests has upgrade: it needs an earlier provider to start with. Give --upgrade-from.",
    );
  return [
    ...problems,
    ...providerEnvProblems(settings.providerEnv),
    ...suiteProblems(settings.suite),
    ...versionConflicts(settings),
    ...runtimeConflicts(settings),
  ];
}

function versionConflicts(settings: Settings): string[] {
  const { kubernetesVersion, clusterApiVersion, nodeImage, images } = settings;
  const chosen = {
    nodeImage: [nodeImage, "kubernetesVersion", kubernetesVersion],
    "images.cluster-api": [images["cluster-api"], "clusterApiVersion", clusterApiVersion],
  };
  return Object.entries(chosen).flatMap(([name, [image, setting, version]]) => {
    const tag = image && releaseInTag(image);
    return tag && version && minorOf(tag) !== minorOf(version)
      ? `${name} is ${image}, and ${setting} is ${version}: they must be of one minor version. Change either.`
      : [];
  });
}

function runtimeConflicts(settings: Settings): string[] {
  const { runtime, images, provider = "", kubemark = "" } = settings;
  if (runtime === "kind" && provider === externalProvider) {
    return ["provider is external: it runs on this machine, so use --runtime process."];
  }
  if (runtime === "kind") {
    const { "hollow-kubelet": kubelet } = images;
    const { version } = modules.kubernetes;
    return !kubelet || kubelet.endsWith(`:${version}`)
      ? []
      : [`images.hollow-kubelet is ${kubelet}: its tag must be the Machines' version, ${version}.`];
  }
  const needingKind = {
    images: Object.values(images)[0],
    provider: isImage(provider) && provider,
    against: isImage(settings.against ?? "") && settings.against,
    upgradeFrom: isImage(settings.upgradeFrom ?? "") && settings.upgradeFrom,
    kubemark: isImage(kubemark) && kubemark,
    kubemarkManifest: settings.kubemarkManifest,
    hollowCluster: settings.hollowCluster,
    workloadAddress: settings.workloadAddress,
  };
  return Object.entries(needingKind)
    .filter(([, value]) => value)
    .map(
      ([name, value]) =>
        `${name} is ${value}: the process runtime runs no image or pod. Add --runtime kind.`,
    );
}
