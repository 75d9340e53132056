import { isDeletedBySuite, labelOf } from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";

/**
 * If a Node registers before `Create` returns, core marks it initialized and only then stores the
 * NodeClaim's provider ID. A Node that is deleted in between leaves its NodeClaim behind, whatever
 * the provider does.
 *
 * Returns a function that names a Node which the suite has deleted in that gap.
 */
export function watchEarlyDeletions(
  { nodes, nodeClaims }: Pick<World, "nodes" | "nodeClaims">,
  until: AbortSignal,
): () => string | undefined {
  const stored = new Set(nodeClaims.list().map(({ status }) => status?.providerID));
  const early = new Map<string, string>();
  nodeClaims.onChange(({ status }) => stored.add(status?.providerID), until);
  nodes.onChange((node) => {
    const id = node.spec?.providerID;
    const isInitialized = labelOf(node, "karpenter.sh/initialized");
    if (isDeletedBySuite(node) && isInitialized && id && !stored.has(id))
      early.set(id, node.metadata.name);
  }, until);
  // An ID that is never stored is another fault, and may be the provider's.
  return () => [...early].find(([id]) => stored.has(id))?.[1];
}
