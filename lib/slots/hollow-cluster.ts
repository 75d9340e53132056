import { badInput } from "../errors.ts";
import { nodeAddress } from "../host/kind-clusters.ts";
import { loadKubeconfig } from "../kubernetes/kubeconfig.ts";
import type { Settings } from "../settings/index.ts";
import { readUserFile } from "../settings/user-files.ts";

const maxAuthorityMiB = 4;

/** A cluster of the user's that runs the hollow pods. */
export interface HollowCluster {
  kubeconfig: string;
  /** Its API server, at the address that a pod of the management cluster uses. */
  server: string;
  authority: string;
  /** Set if it is a kind cluster on this machine, into which an image can be loaded. */
  kindName?: string;
}

export async function resolveHollowCluster(settings: Settings): Promise<HollowCluster | undefined> {
  const { hollowCluster: kubeconfig, images, workloadAddress } = settings;
  if (!kubeconfig) return undefined;
  const config = await loadKubeconfig("hollowCluster", kubeconfig);
  const { name = "", server, caData, caFile } = config.getCurrentCluster() ?? {};
  const authority = caData ? atob(caData) : caFile && readUserFile(caFile, maxAuthorityMiB);
  if (!server || !authority) {
    throw badInput(
      `hollowCluster: the current context of ${kubeconfig} needs a server and its certificate ` +
        "authority, as the rig always verifies TLS. Export a kubeconfig that has both.",
    );
  }
  const kindName = /^kind-([a-z0-9.-]+)$/.exec(name)?.[1];
  const address = kindName && (await nodeAddress(kindName));
  if (address) return { kubeconfig, server: `https://${address}:6443`, authority, kindName };
  if (!images["hollow-kubelet"] || !workloadAddress) {
    throw badInput(
      `hollowCluster: ${server} is no running kind cluster of this machine. Set ` +
        "images.hollow-kubelet to an image that it can pull, and workloadAddress to an IP " +
        "address of this machine that its pods can reach.",
    );
  }
  return { kubeconfig, server, authority };
}
