import { memberLabel } from "../../lib/settings/shape.ts";
import { deploymentLabel, type Machine, type Node, type Resource } from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";

function keyOf({ metadata }: Resource): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** The Machines that no NodeClaim has, and the Nodes that no Machine has. */
export class Leftovers {
  /** Those that the test did not make, as in a cluster of the user's. */
  private readonly preexisting: Set<string>;

  constructor(private readonly world: World) {
    this.preexisting = new Set([...world.machines.list(), ...world.nodes.list()].map(keyOf));
  }

  /** For a Machine that the test itself has made, and means to keep unclaimed. */
  exempt(machine: Machine): void {
    this.preexisting.add(keyOf(machine));
  }

  machines(): Machine[] {
    // A NodeClaim that is still launching may yet get one of them.
    const launching = this.world.nodeClaims.list().filter(({ status }) => !status?.providerID);
    return this.unclaimed().slice(launching.length);
  }

  unclaimed(): Machine[] {
    const claimed = new Set(
      this.world.nodeClaims.list().flatMap(({ status }) => status?.providerID ?? []),
    );
    return this.staying(this.world.machines.list()).filter(
      ({ spec }) => !claimed.has(spec.providerID ?? ""),
    );
  }

  /** Those of `machines` that a provider may collect. It must leave another's MachineDeployment alone. */
  collectable(): Machine[] {
    const strangers = this.world.machineDeployments
      .list()
      .filter(({ metadata }) => !(memberLabel in (metadata.labels ?? {})))
      .map(keyOf);
    return this.machines().filter(
      ({ metadata }) =>
        !strangers.includes(`${metadata.namespace}/${metadata.labels?.[deploymentLabel]}`),
    );
  }

  nodes(): Node[] {
    const backed = new Set(this.world.machines.list().map(({ spec }) => spec.providerID));
    return this.staying(this.world.nodes.list()).filter(
      ({ spec }) => !backed.has(spec?.providerID),
    );
  }

  private staying<T extends Resource>(objects: readonly T[]): T[] {
    if (!this.world.management) return [];
    return objects.filter(
      (each) => !each.metadata.deletionTimestamp && !this.preexisting.has(keyOf(each)),
    );
  }
}
