import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { hasContent, writePrivate } from "../../../lib/host/files.ts";
import { checkDocker } from "../../../lib/host/docker.ts";
import { nodeAddress, removeKindCluster } from "../../../lib/host/kind-clusters.ts";
import { StackFolder } from "../../../lib/paths.ts";
import type { Handler } from "../handler.ts";

export interface Inputs {
  folder: string;
  name: string;
  /** kind's configuration file. */
  config: string;
}

/**
 * Tracks whether a kind cluster exists, because the Command that creates it cannot be refreshed.
 * When the cluster is gone this is created again, and its new `instance` reruns the Command.
 */
export const kindClaim: Handler<Inputs, { instance: string }> = {
  async create({ folder: path, name, config }) {
    const folder = new StackFolder(path);
    await checkDocker();
    await removeKindCluster(folder, name);
    writePrivate(join(folder.kindCluster(name), "kind.yaml"), config);
    return { instance: randomUUID() };
  },
  async exists({ folder, name }) {
    await checkDocker();
    // If the node's address has changed, the other cluster can no longer reach it.
    const address = await nodeAddress(name);
    return hasContent(join(new StackFolder(folder).kindCluster(name), "address"), `${address}\n`);
  },
  delete: ({ folder, name }) => removeKindCluster(new StackFolder(folder), name),
};
