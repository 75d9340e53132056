import { isDeepStrictEqual } from "node:util";
import { shellQuote } from "../../lib/host/exec.ts";
import { projectRoot, rigScript } from "../../lib/paths.ts";
import type { TestResult } from "../results.ts";
import {
  externalProvider,
  parseSettings,
  providerSources,
  type Settings,
} from "../../lib/settings/index.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { exactly } from "../run/specs.ts";

const ofTheSuite = [
  "suite",
  "coreVersion",
  "coreDir",
  "defaultNodeclass",
  "defaultNodepool",
  "specTimeout",
  "nodes",
] as const;
const ofTheStack = [
  "runtime",
  "clusterClass",
  "awaitNodeLabels",
  ...providerSources,
  "kubemark",
  "kubemarkManifest",
  "nodeImage",
  "registryMirror",
  "hollowCluster",
  "workloadAddress",
  "shapes",
  "overlays",
  "images",
  "programs",
] as const;

/** A command that runs this one test again, in the same world and with the same seed. */
export function reproduction(test: TestResult, description: StackDescription): string {
  const { settings, stack, isExistingCluster, kubeconfigs } = description;
  const defaults = parseSettings({}, projectRoot);
  const flag = (name: string, value: string | number | undefined): string[] =>
    value === undefined || value === ""
      ? []
      : [`--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}=${shellQuote(`${value}`)}`];
  const changed = (names: readonly (keyof Settings)[]): string[] =>
    names.flatMap((name) => {
      const value = settings[name];
      if (isDeepStrictEqual(value, defaults[name])) return [];
      return flag(name, typeof value === "object" ? JSON.stringify(value) : (value as string));
    });

  const gates = Object.entries(settings.featureGates).map((pair) => pair.join("="));
  const where = isExistingCluster
    ? [
        "test",
        test.scenario,
        ...flag("kubeconfig", kubeconfigs.workload),
        ...flag("managementKubeconfig", kubeconfigs.management),
      ]
    : settings.provider === externalProvider
      ? ["test", test.scenario, ...flag("stack", stack)]
      : [
          "run",
          ...flag("tests", test.scenario),
          ...changed(ofTheStack),
          ...settings.providerArgs.flatMap((arg) => flag("providerArg", arg)),
          ...flag("featureGates", gates.join(",")),
        ];
  const what = [...flag("focus", exactly(test.name)), ...flag("seed", test.seed)];
  // Not `npx rig`: outside a project that has the rig, that is someone else's package.
  return ["node", shellQuote(rigScript), ...where, ...changed(ofTheSuite), ...what].join(" ");
}
