// What a fault writes on the stack's own objects. It is all removed by name, so the run after a killed one can do it too.
import { messageOf, RigError } from "../../lib/errors.ts";
import { failLaunchAnnotation } from "../../lib/kubernetes/machine-deployment.ts";
import { neighbourNamespace } from "../../lib/kubernetes/neighbours.ts";
import { waitFor } from "../../lib/wait.ts";
import type { Client } from "../cluster/client.ts";
import {
  deploymentLabel,
  type Kind,
  kinds,
  labelOf,
  type MachineDeployment,
  type Resource,
  pausedAnnotation,
} from "../cluster/objects.ts";

const pausedByRig = "rig.karpenter.sh/paused";

/** On a Machine, each of these holds it back. The value tells the rig's from a user's. */
export const holds = {
  launch: pausedAnnotation,
  failure: failLaunchAnnotation,
  deletion: "pre-terminate.delete.hook.machine.cluster.x-k8s.io/rig",
};
const holder = "rig";

/** The name of the one MachineDeployment that a fault is for. Undefined for all. */
export type Scope = string | undefined;

export function isIn(scope: Scope, object: Resource): boolean {
  const { name, namespace } = object.metadata;
  const owner = labelOf(object, deploymentLabel) ?? name;
  return namespace !== neighbourNamespace && owner === (scope ?? owner);
}

async function listIn<T extends Resource>(
  management: Client,
  kind: Kind,
  scope?: Scope,
): Promise<T[]> {
  return (await management.list<T>(kind)).filter((object) => isIn(scope, object));
}

function annotating(hold: string, isOn: boolean): object {
  return { metadata: { annotations: { [hold]: isOn ? holder : null } } };
}

export async function setPaused(management: Client, isPaused: boolean): Promise<void> {
  const mark = isPaused ? "true" : null;
  for (const cluster of await listIn(management, kinds.cluster)) {
    if (!isPaused && !cluster.metadata.annotations?.[pausedByRig]) continue;
    await management.patch(kinds.cluster, cluster, {
      metadata: { annotations: { [pausedByRig]: mark } },
      spec: { paused: isPaused || null },
    });
  }
}

export async function setDeploymentPaused(
  management: Client,
  isPaused: boolean,
  scope?: Scope,
): Promise<void> {
  for (const deployment of await listIn(management, kinds.machineDeployment, scope))
    if (isHeld(deployment.metadata, holds.launch) !== isPaused)
      await management.patch(
        kinds.machineDeployment,
        deployment,
        annotating(holds.launch, isPaused),
      );
}

export function isHeld(metadata: Partial<Resource["metadata"]> | undefined, hold: string): boolean {
  return metadata?.annotations?.[hold] === holder;
}

/**
 * Cluster API copies a template's annotations to the Machines that exist and to those that follow. It
 * updates no MachineSet that is outdated or paused, so this writes to each.
 */
async function setInTemplates(
  management: Client,
  hold: string,
  isOn: boolean,
  scope: Scope,
): Promise<void> {
  const isSet = async (): Promise<true | string> => {
    let behind: string | undefined;
    for (const kind of [kinds.machineDeployment, kinds.machineSet])
      for (const each of await listIn<MachineDeployment>(management, kind, scope)) {
        if (isHeld(each.spec.template?.metadata, hold) === isOn) continue;
        await management.patch(kind, each, { spec: { template: annotating(hold, isOn) } });
        behind = `${kind.kind} ${each.metadata.name} has not`;
      }
    return behind ?? true;
  };
  const what = `the templates to ${isOn ? "take" : "drop"} ${hold}`;
  await waitFor(what, isSet, { seconds: 60, everyMs: 250 }).catch((error: unknown) => {
    throw new RigError(messageOf(error));
  });
}

export async function setHold(management: Client, hold: string, scope: Scope): Promise<void> {
  await setInTemplates(management, hold, true, scope);
  for (const machine of await listIn(management, kinds.machine, scope))
    if (!isHeld(machine.metadata, hold))
      await management.patch(kinds.machine, machine, annotating(hold, true));
}

export async function releaseHold(management: Client, hold: string, scope?: Scope): Promise<void> {
  const releaseEach = async (isChosen: (machine: Resource) => boolean): Promise<void> => {
    for (const kind of [kinds.machine, kinds.kubemarkMachine])
      for (const machine of await listIn(management, kind, scope))
        if (isHeld(machine.metadata, hold) && isChosen(machine))
          await management.patch(kind, machine, annotating(hold, false));
  };
  // Cluster API no longer updates a Machine that is being deleted. On a busy host the templates take
  // long enough to change that a waiting launch would be retried, so these go first.
  await releaseEach(({ metadata }) => Boolean(metadata.deletionTimestamp));
  await setInTemplates(management, hold, false, scope);
  await releaseEach(() => true);
}

export async function removeMarks(management: Client): Promise<void> {
  await setPaused(management, false);
  await setDeploymentPaused(management, false);
  for (const hold of Object.values(holds)) await releaseHold(management, hold);
}
