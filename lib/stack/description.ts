import { existsSync, readFileSync } from "node:fs";
import { badInput } from "../errors.ts";
import type { StackFolder } from "../paths.ts";
import type { Settings } from "../settings/index.ts";

/** What is under test. */
export interface Subject {
  name: string;
  source: string;
  karpenterVersion: string;
  /** The reference provider is in the slot, so the run says nothing about the user's code. */
  selfTest: boolean;
  sha256?: string;
  commit?: string;
  /** The gates that it is given. This and the next are absent where the rig did not set it up. */
  featureGates?: Record<string, boolean>;
  /** Whether each kubelet waits for its NodeClaim's labels. */
  awaitNodeLabels?: boolean;
  warnings: string[];
}

/** The component whose failures are the provider's; any other's are the rig's. */
export const providerComponent = "provider";

/** The namespace of the adopted Cluster, its machines and their hollow pods. */
export const machineNamespace = "default";

/** All that the tests and the `rig` command know of a stack. It holds no credential. */
export interface StackDescription {
  stack: string;
  folder: string;
  kubeconfigs: { management?: string; workload: string };
  /** With no namespace, each is in its Machine's. */
  hollowPods?: { kubeconfig: string; namespace?: string };
  /** The clusters are the user's own: the rig removes nothing there that a test did not make. */
  isExistingCluster?: true;
  /** The daemons that should be running. */
  components: string[];
  /** Absent at `until: platform`. */
  subject?: Subject;
  settings: Settings;
}

/** What a stack of an earlier release has for settings that it did not know. */
const laterSettings: Partial<Settings> = {
  providerEnv: {},
  managementAccess: "kubeconfig",
  serveV1beta1: true,
};

export function readDescription(folder: StackFolder): StackDescription {
  if (!existsSync(folder.description)) {
    throw badInput(`No stack is up in ${folder.path}. Run \`rig up\`, or name one with --stack.`);
  }
  const stored = JSON.parse(readFileSync(folder.description, "utf8")) as StackDescription;
  return { ...stored, settings: { ...laterSettings, ...stored.settings } };
}

/** Whether the rig starts the stack's provider, and so can stop it and read its log. */
export function runsProvider({ components }: Pick<StackDescription, "components">): boolean {
  return components.includes(providerComponent);
}
