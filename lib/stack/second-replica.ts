import { Daemons } from "../host/daemons.ts";
import { familyOf, killAll } from "../host/orphans.ts";
import type { StackFolder } from "../paths.ts";

/** The second daemon of a provider that a test runs with two replicas. Pulumi does not know of it. */
export const firstLeader = "provider-first-leader";

/** A killed test leaves it running, where it would fight the stack's own provider. */
export async function stopSecondReplica(folder: StackFolder): Promise<void> {
  await new Daemons(folder).stop(firstLeader);
  // The test may have been killed before it recorded the process.
  await killAll(() => familyOf(folder.path, firstLeader));
}
