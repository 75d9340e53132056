import { isDeepStrictEqual } from "node:util";
import { shellQuote } from "../../lib/host/exec.ts";
import { projectRoot, rigScript } from "../../lib/paths.ts";
import {
  externalProvider,
  parseSettings,
  providerSources,
  type Settings,
} from "../../lib/settings/index.ts";
import { mayBeSecret } from "../../lib/settings/provider-env.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { commandScenario, type TestRecord } from "../record/record.ts";
import { soakScenario } from "../record/soak.ts";
import { exactly } from "../suite/specs.ts";

const ofTheSuite = [
  "suite",
  "coreVersion",
  "coreDir",
  "defaultNodeclass",
  "defaultNodepool",
  "specTimeout",
  "leakTimeout",
  "nodes",
] as const;
const ofTheStack = [
  "runtime",
  "kubernetesVersion",
  "clusterApiVersion",
  "serveV1beta1",
  "managementAccess",
  "clusterClass",
  "singleCluster",
  "awaitNodeLabels",
  ...providerSources,
  "kubemark",
  "kubemarkManifest",
  "nodeImage",
  "registryMirror",
  "hollowCluster",
  "workloadAddress",
  "shapes",
  "priceAnnotation",
  "providerIdFormat",
  "overlays",
  "images",
  "programs",
] as const;

/** A command that runs this one test again, in the same world and with the same seed. `file` holds the test. */
export function reproduction(
  test: TestRecord,
  description: StackDescription,
  file?: string,
): string {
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

  // Not `npx rig`: outside a project that has the rig, that is someone else's package.
  const rig = ["node", shellQuote(rigScript)];
  if (test.scenario === commandScenario)
    return [...rig, "exec", ...flag("stack", stack), "--", test.name].join(" ");

  const source = file ?? test.scenario;
  const gates = Object.entries(settings.featureGates).map((pair) => pair.join("="));
  const where = isExistingCluster
    ? [
        "test",
        test.scenario,
        ...flag("kubeconfig", kubeconfigs.workload),
        ...flag("managementKubeconfig", kubeconfigs.management),
      ]
    : settings.provider === externalProvider
      ? ["test", shellQuote(source), ...flag("stack", stack)]
      : [
          "run",
          ...flag("tests", source.includes(",") ? JSON.stringify([source]) : source),
          ...changed(ofTheStack),
          ...settings.providerArgs.flatMap((arg) => flag("providerArg", arg)),
          ...Object.entries(settings.providerEnv).flatMap(([name, value]) =>
            flag("providerEnv", mayBeSecret(value) ? name : `${name}=${value}`),
          ),
          ...flag("featureGates", gates.join(",")),
        ];
  const earlier = test.writes.some(({ replacedBy }) => replacedBy) ? changed(["upgradeFrom"]) : [];
  const seed = flag("seed", test.seed);
  const ofSoak = file ? [] : [...changed(["soakMinutes"]), ...seed];
  const what =
    test.scenario === soakScenario ? ofSoak : [...flag("focus", exactly(test.name)), ...seed];
  return [...rig, ...where, ...changed(ofTheSuite), ...earlier, ...what].join(" ");
}
