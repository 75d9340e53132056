import { neighbourLabel, ofOtherCluster } from "../../lib/kubernetes/neighbours.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { Client, nothingToWatch, type Watched } from "./client.ts";
import { withoutMinimumSizeMachines } from "./minimum-size.ts";
import { type Kind, kinds, labelOf, type Pod, type Resource, type Scalable } from "./objects.ts";
import type { MachineObjects, World } from "./world.ts";

export async function watchWorld(stack: StackDescription, until: AbortSignal): Promise<World> {
  const { kubeconfigs, hollowPods, subject } = stack;
  const management = kubeconfigs.management ? new Client(kubeconfigs.management) : undefined;
  const workload = new Client(kubeconfigs.workload);
  const hollowCluster = hollowPods && new Client(hollowPods.kubeconfig);
  const ofClusterApi = async <T extends Resource>(kind: Kind): Promise<Watched<T>> => {
    if (!management) return nothingToWatch;
    // A cluster of the user's may be on a release from before v1beta2.
    const older = { ...kind, apiVersion: "cluster.x-k8s.io/v1beta1" };
    return management.watch((await management.serves(kind)) ? kind : older, until);
  };
  const all: MachineObjects = {
    machineDeployments: await ofClusterApi(kinds.machineDeployment),
    // A user's own kubeconfig may not allow it, and no test there needs these.
    machineSets: await ofClusterApi<Scalable>(kinds.machineSet).catch((error: unknown) => {
      if (stack.isExistingCluster) return nothingToWatch;
      throw error;
    }),
    machines: await ofClusterApi(kinds.machine),
  };
  const kubelets = { namespace: hollowPods?.namespace, labels: "app=hollow-node" };
  return withoutMinimumSizeMachines({
    management,
    workload,
    ...only(all, (object) => !isOfOtherCluster(object)),
    otherClusters: only(all, isOfOtherCluster),
    seesKubelets: Boolean(hollowPods),
    hollowCluster,
    kubelets: (await hollowCluster?.watch<Pod>(kinds.pod, until, kubelets)) ?? nothingToWatch,
    // With no provider there are no such kinds.
    nodePools: subject ? await workload.watch(kinds.nodePool, until) : nothingToWatch,
    nodeClaims: subject ? await workload.watch(kinds.nodeClaim, until) : nothingToWatch,
    nodes: await workload.watch(kinds.node, until, {
      labels: "!node-role.kubernetes.io/control-plane",
    }),
    pods: await workload.watch(kinds.pod, until, { namespace: "default" }),
  });
}

function isOfOtherCluster(object: Resource): boolean {
  return labelOf(object, neighbourLabel) === ofOtherCluster[neighbourLabel];
}

function only(all: MachineObjects, isChosen: (object: Resource) => boolean): MachineObjects {
  const chosen = <T extends Resource>(watched: Watched<T>): Watched<T> => ({
    list: () => watched.list().filter(isChosen),
    onChange: (listener, until) =>
      watched.onChange(
        (object, isGone) => void (isChosen(object) && listener(object, isGone)),
        until,
      ),
  });
  return {
    machineDeployments: chosen(all.machineDeployments),
    machineSets: chosen(all.machineSets),
    machines: chosen(all.machines),
  };
}
