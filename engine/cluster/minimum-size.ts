import { minSizeAnnotation } from "../../lib/settings/shape.ts";
import type { Watched } from "./client.ts";
import { deploymentLabel, isOfMachineSet, type Resource } from "./objects.ts";
import type { World } from "./world.ts";

export function minSizeOf({ metadata }: Resource): number {
  return Number(metadata.annotations?.[minSizeAnnotation]) || 0;
}

/**
 * The world without the unclaimed Machines that a minimum size keeps, or their kubelets and Nodes.
 * They are no leak, and no test counts them.
 */
export function withoutMinimumSizeMachines(world: Omit<World, "minimumSizeMachines">): World {
  const minimumSizeMachines = (): string[] =>
    world.machineDeployments.list().flatMap((deployment) => {
      if (minSizeOf(deployment) === 0) return [];
      const claimed = new Set(
        world.nodeClaims.list().flatMap(({ status }) => status?.providerID ?? []),
      );
      return world.machines
        .list()
        .filter(isOfMachineSet)
        .filter(
          ({ metadata, spec }) =>
            metadata.namespace === deployment.metadata.namespace &&
            metadata.labels?.[deploymentLabel] === deployment.metadata.name &&
            !metadata.deletionTimestamp &&
            !claimed.has(spec.providerID ?? ""),
        )
        .map(({ metadata }) => metadata.name)
        .sort()
        .slice(0, minSizeOf(deployment));
    });
  // A machine's kubelet and Node have its name.
  const rest = <T extends Resource>(watched: Watched<T>): Watched<T> => ({
    ...watched,
    list() {
      const names = minimumSizeMachines();
      return watched.list().filter(({ metadata }) => !names.includes(metadata.name));
    },
  });
  const { machines, kubelets, nodes } = world;
  return {
    ...world,
    minimumSizeMachines,
    machines: rest(machines),
    kubelets: rest(kubelets),
    nodes: rest(nodes),
  };
}
