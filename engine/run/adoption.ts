import { manualDeployment } from "../../lib/settings/shape.ts";
import type { Client } from "../cluster/client.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { type Kind, kinds, type Resource, sweptKinds, testLabel } from "../cluster/objects.ts";
import { setReplicas } from "../cluster/world.ts";

/**
 * Notes the objects that exist now. The function that it returns marks each newer one for the
 * clean-up, so that what a user's test leaves does not pass for a leak of the provider's.
 */
export async function noteObjects({
  world,
  nodeClassKind,
}: StackConnection): Promise<() => Promise<void>> {
  const { workload, management } = world;
  const places: [Client | undefined, Kind[]][] = [
    // A Node is the provider's to remove.
    [workload, [...sweptKinds.filter((kind) => kind !== kinds.node), nodeClassKind]],
    [management, [kinds.machineDeployment, kinds.machinePool, kinds.kubemarkMachineTemplate]],
  ];
  const unmarked = async (): Promise<{ client: Client; kind: Kind; object: Resource }[]> => {
    const found = [];
    for (const [client, swept] of places) {
      for (const kind of swept) {
        if (!(await client?.serves(kind)) || !client) continue;
        for (const object of await client.list(kind, `!${testLabel}`))
          if (!object.metadata.ownerReferences?.some(({ controller }) => controller))
            found.push({ client, kind, object });
      }
    }
    return found;
  };
  const before = new Set((await unmarked()).map(({ object }) => object.metadata.uid));
  return async () => {
    for (const { client, kind, object } of await unmarked())
      if (!before.has(object.metadata.uid))
        await client.patch(kind, object, { metadata: { labels: { [testLabel]: "unspecified" } } });
    for (const { metadata, spec } of world.machineDeployments.list())
      if (metadata.name.endsWith(manualDeployment) && spec.replicas)
        await setReplicas(world, metadata.name, 0);
  };
}
