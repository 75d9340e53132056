import { allow, type Claims, type TestContext, writesTo } from "../../../engine/testing.ts";

/**
 * Returns a way to delete a NodeClaim so that Cluster API acts before the provider can scale down a
 * second time. `races` tests a repeated Delete, and a provider with that bug would spoil every other
 * test of which Machine goes. Call it first, as it restarts the provider.
 */
export async function withSingleDeletions(
  context: TestContext,
): Promise<(claims: Claims, name: string) => Promise<void>> {
  const { world, faults, signal } = context;
  const requests = faults.provider.isInReach ? await faults.provider.intercept() : undefined;
  return async (claims, name) => {
    const isScaling = writesTo("machinedeployments");
    let writes = 0;
    const repeats = requests?.hold((request) => isScaling(request) && ++writes > 1);
    const isDeleting = (): boolean =>
      !claims.get(name) || world.machines.list().some(({ metadata }) => metadata.deletionTimestamp);
    await claims.delete(name);
    await allow(() => isDeleting() || Boolean(repeats?.hits.length), { seconds: 20, signal });
    // A provider may need a second write.
    await allow(isDeleting, { seconds: 6, signal });
    await repeats?.release();
  };
}
