import { RigError } from "../../lib/errors.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { type Kind, kinds } from "../cluster/objects.ts";

export async function refuseLeftovers(connection: StackConnection, labels?: string): Promise<void> {
  const { world, stack, nodeClassKind } = connection;
  const karpenters: Kind[] = [kinds.nodePool, kinds.nodeClaim, nodeClassKind];
  for (const kind of stack.subject ? karpenters : []) {
    const [left] = await world.workload.list(kind, labels);
    if (!left) continue;
    throw new RigError(
      `The tests need an empty cluster, and it has the ${kind.kind} ${left.metadata.name}. Delete that, or use another cluster.`,
    );
  }
}
