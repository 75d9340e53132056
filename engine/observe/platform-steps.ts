import { failLaunchAnnotation } from "../../lib/kubernetes/machine-deployment.ts";
import { minSizeOf } from "../cluster/minimum-size.ts";
import {
  deploymentLabel,
  hasCondition,
  hasFailedToLaunch,
  isOfMachineSet,
  isRunning,
  type Machine,
  type MachineDeployment,
  type Resource,
} from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";

type Seen = Pick<
  World,
  "machineDeployments" | "machineSets" | "machines" | "kubelets" | "nodes" | "nodeClaims" | "pods"
>;

const clusterApiFinalizer = "machine.cluster.x-k8s.io";

/**
 * The steps that are the platform's to take now. It leaves out any that a test or a provider can
 * hold up, such as with a pause or a hook.
 */
export function stepsDueFromPlatform(world: Seen): string[] {
  const isActive = (each: Machine | MachineDeployment): boolean => !hasCondition(each, "Paused");
  const [machines, sets] = [world.machines.list(), world.machineSets.list()];
  return [
    ...world.machineDeployments
      .list()
      .filter(isActive)
      .flatMap((each) => dueOfDeployment(each, sets, machines)),
    ...dueOfMachines(world, machines.filter(isActive)),
  ];
}

function dueOfDeployment(
  deployment: MachineDeployment,
  sets: readonly Resource[],
  machines: readonly Machine[],
): string[] {
  const { metadata, spec } = deployment;
  // The world hides the Machines that a minimum size keeps.
  if (minSizeOf(deployment) > 0 || metadata.deletionTimestamp) return [];
  const isOwn = ({ metadata: { namespace, labels, deletionTimestamp } }: Resource): boolean =>
    namespace === metadata.namespace &&
    labels?.[deploymentLabel] === metadata.name &&
    !deletionTimestamp;
  const [has, wants] = [machines.filter(isOwn).filter(isOfMachineSet).length, spec.replicas ?? 0];
  const mayBeRolling = sets.filter(isOwn).length > 1;
  const isReplacing = machines.some(
    (each) =>
      each.metadata.deletionTimestamp && each.metadata.labels?.[deploymentLabel] === metadata.name,
  );
  return has === wants || mayBeRolling || isReplacing
    ? []
    : [`Cluster API to bring ${metadata.name} from ${has} to ${wants} Machines`];
}

function dueOfMachines(world: Seen, machines: Machine[]): string[] {
  const kubelets = new Map(world.kubelets.list().map((pod) => [pod.metadata.name, pod]));
  const occupied = new Set(world.pods.list().map(({ spec }) => spec.nodeName));
  const registered = new Set(world.nodes.list().map(({ spec }) => spec?.providerID));
  const awaited = new Set(
    world.nodeClaims
      .list()
      .filter((claim) => !claim.metadata.deletionTimestamp && !hasCondition(claim, "Registered"))
      .map(({ status }) => status?.providerID),
  );
  return machines.flatMap((machine) => {
    const { name, deletionTimestamp, finalizers = [], annotations = {} } = machine.metadata;
    const { providerID } = machine.spec;
    if (deletionTimestamp) {
      const isHeld =
        occupied.has(name) ||
        finalizers.some((each) => each !== clusterApiFinalizer) ||
        Object.keys(annotations).some((key) => key.includes(".delete.hook."));
      return isHeld ? [] : `Cluster API to finish deleting Machine ${name}`;
    }
    if (!providerID && (hasFailedToLaunch(machine) || failLaunchAnnotation in annotations))
      return [];
    if (!providerID) return `the infrastructure to give Machine ${name} a provider ID`;
    const kubelet = kubelets.get(name);
    if (!kubelet || registered.has(providerID) || !awaited.has(providerID)) return [];
    return `the kubelet of ${name} to ${isRunning(kubelet) ? "register" : "start"}`;
  });
}
