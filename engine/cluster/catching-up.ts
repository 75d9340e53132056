import { sum } from "../../lib/host/usage.ts";
import { deploymentLabel, labelOf, pausedAnnotation, type Scalable } from "./objects.ts";
import type { MachineObjects } from "./world.ts";

/**
 * Whether Cluster API has passed on the latest replicas of every MachineDeployment. Until then a
 * MachineSet may still make Machines for an earlier number, although none exists now.
 */
export function hasCaughtUp(world: Omit<MachineObjects, "machines">): true | string {
  // The condition Paused would not do, as it outlasts a pause.
  const isActive = ({
    metadata: { deletionTimestamp, annotations = {} },
    spec,
  }: Scalable): boolean => !deletionTimestamp && !spec.paused && !(pausedAnnotation in annotations);
  const isSeen = ({ metadata, status }: Scalable): boolean =>
    status?.observedGeneration === metadata.generation;
  const sets = world.machineSets.list().filter(isActive);
  const behind = world.machineDeployments.list().find((deployment) => {
    const { metadata, spec } = deployment;
    const own = sets.filter(
      (set) =>
        set.metadata.namespace === metadata.namespace &&
        labelOf(set, deploymentLabel) === metadata.name,
    );
    const passedOn = sum(own.map((set) => set.spec.replicas ?? 0));
    const isDone = [deployment, ...own].every(isSeen) && passedOn <= (spec.replicas ?? 0);
    return isActive(deployment) && !isDone;
  });
  return !behind || `Cluster API has yet to act on MachineDeployment ${behind.metadata.name}`;
}
