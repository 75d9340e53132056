// What a fault writes on the stack's own objects. It is all removed by name, so the run after a killed one can do it too.
import { messageOf, RigError } from "../../lib/errors.ts";
import { waitFor } from "../../lib/wait.ts";
import type { Client } from "../cluster/client.ts";
import { kinds, type MachineDeployment, type Resource } from "../cluster/objects.ts";

const pausedByRig = "rig.karpenter.sh/paused";

/** On a Machine, each of these holds it back. The value tells the rig's from a user's. */
export const holds = {
  launch: "cluster.x-k8s.io/paused",
  deletion: "pre-terminate.delete.hook.machine.cluster.x-k8s.io/rig",
};
const holder = "rig";

export async function setPaused(management: Client, isPaused: boolean): Promise<void> {
  const mark = isPaused ? "true" : null;
  for (const cluster of await management.list(kinds.cluster)) {
    if (!isPaused && !cluster.metadata.annotations?.[pausedByRig]) continue;
    await management.patch(kinds.cluster, cluster, {
      metadata: { annotations: { [pausedByRig]: mark } },
      spec: { paused: isPaused || null },
    });
  }
}

export function isHeld(metadata: Partial<Resource["metadata"]> | undefined, hold: string): boolean {
  return metadata?.annotations?.[hold] === holder;
}

/** Cluster API copies a template's annotations to the Machines that exist and to those that follow. */
export async function setHold(management: Client, hold: string, isOn: boolean): Promise<void> {
  const metadata = { annotations: { [hold]: isOn ? holder : null } };
  for (const deployment of await management.list<MachineDeployment>(kinds.machineDeployment)) {
    if (isHeld(deployment.spec.template?.metadata, hold) === isOn) continue;
    await management.patch(kinds.machineDeployment, deployment, {
      spec: { template: { metadata } },
    });
  }
}

export async function releaseHold(management: Client, hold: string): Promise<void> {
  const releaseEach = async (isChosen: (machine: Resource) => boolean): Promise<void> => {
    for (const kind of [kinds.machine, kinds.kubemarkMachine])
      for (const machine of await management.list(kind))
        if (isHeld(machine.metadata, hold) && isChosen(machine))
          await management.patch(kind, machine, { metadata: { annotations: { [hold]: null } } });
  };
  // Cluster API no longer updates a Machine that is being deleted. On a busy host the templates take
  // long enough to change that a waiting launch would be retried, so these go first.
  await releaseEach(({ metadata }) => Boolean(metadata.deletionTimestamp));
  await setHold(management, hold, false);
  const isReleased = async (): Promise<true | string> => {
    const sets = await management.list<MachineDeployment>(kinds.machineSet);
    const holding = sets.find(({ spec }) => isHeld(spec.template?.metadata, hold));
    return !holding || `MachineSet ${holding.metadata.name} has it`;
  };
  await waitFor(`the MachineSets to drop ${hold}`, isReleased, { seconds: 60 }).catch(
    (error: unknown) => {
      throw new RigError(messageOf(error));
    },
  );
  await releaseEach(() => true);
}

export async function removeMarks(management: Client): Promise<void> {
  await setPaused(management, false);
  for (const hold of Object.values(holds)) await releaseHold(management, hold);
}
