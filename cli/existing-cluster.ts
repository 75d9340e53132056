import { resolve } from "node:path";
import { badInput } from "../lib/errors.ts";
import { loadKubeconfig } from "../lib/kubernetes/kubeconfig.ts";
import { projectRoot } from "../lib/paths.ts";
import { parseSettings } from "../lib/settings/index.ts";
import { unknownSubject } from "../lib/slots/provider.ts";
import type { StackDescription, Subject } from "../lib/stack/description.ts";
import { type Flags, overlay } from "./flags.ts";

/** Describes a cluster that the user already has, as if it were a stack. */
export async function describeExistingCluster(
  names: string[],
  flags: Flags & { kubeconfig: string; managementKubeconfig?: string },
  folder: string,
): Promise<StackDescription & { subject: Subject }> {
  const settings = parseSettings(
    overlay({}, { ...flags, tests: names.join(",") || "core" }),
    projectRoot,
  );
  const problems = [
    settings.tests.some((name) => name !== "core") && "only core runs there. Use `rig test core`.",
    !settings.defaultNodeclass && "the specs need your NodeClass. Give --default-nodeclass.",
    !settings.defaultNodepool && "the specs need your NodePool. Give --default-nodepool.",
    (settings.parallel ?? 1) > 1 && "a cluster runs one spec at a time. Remove --parallel.",
    settings.against && "the rig runs no provider to compare with. Remove --against.",
    settings.upgradeFrom && "the rig runs no provider to replace. Remove --upgrade-from.",
    flags.stack !== undefined && "no stack is used. Remove --stack.",
  ].filter(Boolean);
  if (problems.length > 0) throw badInput(["With --kubeconfig:", ...problems].join("\n  - "));

  const { kubeconfig, managementKubeconfig } = flags;
  const context = (await loadKubeconfig("--kubeconfig", kubeconfig)).getCurrentContext();
  if (managementKubeconfig !== undefined)
    await loadKubeconfig("--management-kubeconfig", managementKubeconfig);
  return {
    stack: "own-cluster",
    folder,
    isExistingCluster: true,
    kubeconfigs: {
      workload: resolve(kubeconfig),
      management: managementKubeconfig && resolve(managementKubeconfig),
    },
    components: [],
    subject: unknownSubject(`the provider in ${context}`, resolve(kubeconfig)),
    settings,
  };
}
