import { rmSync } from "node:fs";
import { recordedKindClusters, removeKindCluster } from "./kind-clusters.ts";
import { daemonsWithin, killAll } from "./orphans.ts";
import { StackFolder } from "./paths.ts";
import { releasePorts } from "./ports.ts";
import { Daemons } from "./processes.ts";

/** Stops whatever the stack started, whether or not Pulumi got to record it, and removes its files. */
export async function removeStackFolder(folder: StackFolder): Promise<void> {
  const daemons = new Daemons(folder);
  await Promise.all(daemons.names().map((name) => daemons.stop(name)));
  await Promise.all(StackFolder.allIn(folder.helpers).map(removeStackFolder));
  await killAll(() => daemonsWithin(folder.path));
  releasePorts(folder.path);
  await Promise.all(recordedKindClusters(folder).map((name) => removeKindCluster(folder, name)));
  // Retries cover a child process that writes one last file as its parent's group ends.
  rmSync(folder.path, { recursive: true, force: true, maxRetries: 5 });
}
