import { providerSources, type Settings } from "../../lib/settings/index.ts";
import { type ProviderSlot, referenceLike } from "../../lib/slots/provider.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { suiteVersion } from "../../lib/toolchain/suite.ts";
import { modules } from "../../lib/toolchain/versions.ts";
import { kinds } from "../cluster/objects.ts";
import type { TestRun } from "./runner.ts";
import type { Selection } from "./selection.ts";

/** The stack under test with the reference provider in its slot, and all else alike if it can be. */
export interface Control {
  settings: Settings;
  provider: ProviderSlot;
  selection: Selection;
  /** What differs besides the provider's binary, CRDs and RBAC. */
  differences: string[];
}

export async function controlFor(
  subject: Subject,
  { stack, selection }: TestRun,
): Promise<Control> {
  const own = stack.settings;
  const settings: Settings = {
    ...own,
    ...Object.fromEntries(providerSources.map((name) => [name, undefined])),
    providerArgs: [],
    providerEnv: {},
    coreVersion: own.coreDir ? undefined : suiteVersion(own, subject),
  };
  const { nodeClass, nodePool } = selection.defaults;
  const isForeignClass = nodeClass && nodeClass.kind !== kinds.nodeClass.kind;
  const pinned = modules.karpenter.version;
  const variables = Object.keys(own.providerEnv);
  const provider = await referenceLike(subject, settings);
  const differences = [
    subject.karpenterVersion !== pinned &&
      `it is built on Karpenter ${pinned}, not ${subject.karpenterVersion}`,
    own.providerArgs.length > 0 && `it runs without ${own.providerArgs.join(" ")}`,
    variables.length > 0 && `it runs without ${variables.join(", ")}`,
    own.chart && own.runtime === "kind" && "it is not deployed from the chart",
    !subject.featureGates &&
      "the provider's feature gates are not known, so it has core's defaults",
    isForeignClass && `it has a NodeClass of its own in place of the ${nodeClass.kind}`,
    selection.upgradeFrom && "it is upgraded from itself",
    stack.isExistingCluster && "it runs on a stack of hollow nodes, not on your cluster",
  ];
  return {
    settings,
    provider,
    selection: {
      ...selection,
      upgradeFrom: selection.upgradeFrom && provider,
      defaults: { nodePool, nodeClass: isForeignClass ? undefined : nodeClass },
    },
    differences: differences.filter((each) => typeof each === "string"),
  };
}
