import type { World } from "../cluster/world.ts";

/** Core makes another NodeClaim every ten seconds. */
const mostRefusals = 3;

/**
 * A provider that finds no capacity for a pod never will, and the spec would wait out its deadline.
 * Returns a function that says so once several NodeClaims have gone in turn and none has launched.
 */
export function watchRefusedLaunches(
  { nodeClaims, machines }: Pick<World, "nodeClaims" | "machines">,
  until: AbortSignal,
): () => string | undefined {
  let refusals = 0;
  let hasLaunched = false;
  machines.onChange(() => (hasLaunched = true), until);
  nodeClaims.onChange(({ status }, isGone) => {
    hasLaunched ||= Boolean(status?.providerID);
    // A batch that goes together counts once.
    if (isGone && nodeClaims.list().length === 0) refusals++;
  }, until);
  return () =>
    !hasLaunched && refusals >= mostRefusals
      ? `${mostRefusals} NodeClaims in a row were deleted, and none was launched.`
      : undefined;
}
