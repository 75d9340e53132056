import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { hasContent, writePrivate } from "../../../lib/host/files.ts";
import { checkDocker, nodeAddress, removeKindCluster } from "../../../lib/host/kind-clusters.ts";
import { StackFolder } from "../../../lib/paths.ts";
import type { Handler } from "../handler.ts";

export interface Inputs {
  folder: string;
  name: string;
  /** kind's configuration file. */
  config: string;
}

/**
 * The name of a kind cluster, which a command then creates. A command has no refresh, so this
 * stands in: it is gone when the cluster is, and its next `instance` runs the command again.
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
    // A node that came back at another address is lost to the other cluster.
    const address = await nodeAddress(name);
    return hasContent(join(new StackFolder(folder).kindCluster(name), "address"), `${address}\n`);
  },
  delete: ({ folder, name }) => removeKindCluster(new StackFolder(folder), name),
};
