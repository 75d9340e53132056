import { rmSync } from "node:fs";
import { Daemons } from "../host/daemons.ts";
import { recordedKindClusters, removeKindCluster } from "../host/kind-clusters.ts";
import { daemonsWithin, killAll } from "../host/orphans.ts";
import { releasePorts } from "../host/ports.ts";
import type { StackFolder } from "../paths.ts";

/** Stops whatever the stack started, whether or not Pulumi got to record it, and removes its files. */
export async function removeStackFolder(folder: StackFolder): Promise<void> {
  await new Daemons(folder).stopAll();
  await Promise.all(folder.workerStacks().map(removeStackFolder));
  await killAll(() => daemonsWithin(folder.path));
  releasePorts(folder.path);
  await Promise.all(recordedKindClusters(folder).map((name) => removeKindCluster(folder, name)));
  // Retries cover a child process that writes one last file as its parent's group ends.
  rmSync(folder.path, { recursive: true, force: true, maxRetries: 5 });
}
