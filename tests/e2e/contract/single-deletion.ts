import { allow, type Claims, type TestContext, writesTo } from "../../../engine/testing.ts";

/**
 * Returns a way to delete NodeClaims so that Cluster API acts before the provider can scale a shape
 * down a second time. `races` tests a repeated Delete, and a provider with that bug would spoil every
 * other test of which Machine goes. It restarts the provider.
 */
export async function withSingleDeletions(
  context: TestContext,
): Promise<(claims: Claims, ...names: string[]) => Promise<void>> {
  const { world, faults, signal } = context;
  const requests = faults.provider.isInReach ? await faults.provider.intercept() : undefined;
  const liveMachines = (): number =>
    world.machines.list().filter(({ metadata }) => !metadata.deletionTimestamp).length;
  return async (claims, ...names) => {
    const scaled = new Set<string | undefined>();
    const repeats = requests?.hold((request) => {
      if (!writesTo("machinedeployments")(request)) return false;
      const isRepeat = scaled.has(request.name);
      scaled.add(request.name);
      return isRepeat;
    });
    const staying = liveMachines() - names.length;
    const areDeleting = (): boolean =>
      liveMachines() <= staying || !names.some((name) => claims.get(name));
    await Promise.all(names.map((name) => claims.delete(name)));
    await allow(() => areDeleting() || Boolean(repeats?.hits.length), { seconds: 20, signal });
    // A provider may need a second write.
    await allow(areDeleting, { seconds: 6, signal });
    await repeats?.release();
  };
}
