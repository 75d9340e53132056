import { neighbourLabel } from "../../lib/kubernetes/neighbours.ts";
import { labelOf, type Resource } from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";
import type { Cause } from "../record/causes.ts";
import type { ViolationRecord } from "../record/record.ts";
import { objectName, type RecordedWrite } from "../record/writes.ts";
import { auditLagSeconds } from "./history/recorder.ts";

function causeOf({ kind, scaled }: RecordedWrite): Cause {
  if (scaled) return scaled.isMember ? "scaled-other-cluster" : "scaled-non-member";
  return kind === "Machine" ? "took-neighbours-machine" : "edited-neighbour";
}

/** The MachineDeployments that a provider must leave alone, with their MachineSets and Machines. */
export class Neighbours {
  private readonly deployments = new Set<string>();
  private changedAt = -Infinity;

  constructor(world: World, until: AbortSignal) {
    const note = (deployment: Resource): void => {
      if (!labelOf(deployment, neighbourLabel)) return;
      this.deployments.add(objectName("MachineDeployment", deployment.metadata));
    };
    const changed = (): void => void (this.changedAt = Date.now());
    for (const { machineDeployments } of [world, world.otherClusters]) {
      machineDeployments.list().forEach(note);
      machineDeployments.onChange((deployment) => {
        note(deployment);
        if (labelOf(deployment, neighbourLabel)) changed();
      }, until);
    }
    world.otherClusters.machines.onChange(changed, until);
  }

  /** Whether the history may have gained such a write. It is too dear to read at every look. */
  haveJustChanged(): boolean {
    return Date.now() - this.changedAt <= auditLagSeconds * 1000;
  }

  /** The provider's first write to each. */
  violationsIn(writes: RecordedWrite[]): Map<string, ViolationRecord> {
    const found = new Map<string, ViolationRecord>();
    for (const write of writes) {
      const { actor, refused, deployment = "", object, change, at } = write;
      if (actor !== "provider" || refused || !this.deployments.has(deployment)) continue;
      const message = `The provider wrote to ${object}, which is not its own: ${change}.`;
      const violation = { message, cause: causeOf(write), objects: [object], at };
      if (!found.has(object)) found.set(object, { invariant: "neighbour-touched", ...violation });
    }
    return found;
  }
}
