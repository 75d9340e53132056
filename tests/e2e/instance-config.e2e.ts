import semver from "semver";
import { parse } from "yaml";
import { KubeadmCluster } from "../../engine/built-in.ts";
import { expect, type Resource, test, type TestContext } from "../../engine/testing.ts";

const folder = "/var/lib/kubelet";
const file = "instance-config.yaml";
const flagsFile = `${folder}/kubeadm-flags.env`;
const annotation = "kubeadm.alpha.kubernetes.io/cri-socket";
const flag = "--container-runtime-endpoint";
// As kind tells kubeadm. It differs from kubeadm's default, so a value that was lost shows.
const endpoint = "unix:///run/containerd/containerd.sock";

/** The endpoint in each of the three places where a node may keep it. */
type Layout = Record<"file" | "annotation" | "flag", string | undefined>;

const current: Layout = { file: endpoint, annotation: undefined, flag: undefined };
const old: Layout = { file: undefined, annotation: endpoint, flag: endpoint };

const ofKubeadm = { subject: "platform" } as const;

test(
  "with NodeLocalCRISocket, the endpoint is in the instance config, through upgrades",
  (context) =>
    onCluster(context, true, async (cluster) => {
      await expectLayout(cluster, current, "after init and join");

      await cluster.upgrade();
      await expectLayout(cluster, current, "after an upgrade with the file in place");

      for (const node of cluster.nodes) await restoreOldLayout(cluster, node);
      await expectLayout(cluster, old, "before the upgrade from the old layout");
      await cluster.upgrade();
      await expectLayout(cluster, current, "after an upgrade from the old layout");
    }),
  ofKubeadm,
);

test(
  "without it, each of the three checks fails on every node",
  (context) =>
    onCluster(context, false, (cluster) => expectLayout(cluster, old, "with the gate off")),
  ofKubeadm,
);

async function onCluster(
  context: TestContext,
  gate: boolean,
  use: (cluster: KubeadmCluster) => Promise<void>,
): Promise<void> {
  if (context.stack.settings.runtime !== "kind") {
    context.skip("Hollow nodes never run kubeadm. Use --runtime kind.");
  }
  const version = await KubeadmCluster.versionFor(context);
  if (!semver.satisfies(version, "1.32 - 1.35")) {
    context.skip(`The node image has kubeadm ${version}. The gate can be set from 1.32 to 1.35.`);
  }
  await KubeadmCluster.with(context, { NodeLocalCRISocket: gate }, use);
}

async function expectLayout(cluster: KubeadmCluster, wanted: Layout, when: string): Promise<void> {
  for (const node of cluster.nodes) {
    const seen = await layoutOf(cluster, node);
    expect(seen, `${node} ${when} has ${JSON.stringify(seen)}`).toEqual(wanted);
  }
}

/** Absence is read from a listing that succeeded, never from a command that failed. */
async function layoutOf(cluster: KubeadmCluster, node: string): Promise<Layout> {
  const hasFile = (await cluster.on(node, "ls", folder)).split("\n").includes(file);
  const config = hasFile ? await cluster.on(node, "cat", `${folder}/${file}`) : undefined;
  const object = JSON.parse(await cluster.kubectl("get", "node", node, "-o=json")) as Resource;
  return {
    file:
      config === undefined
        ? undefined
        : ((parse(config) as Record<string, string> | null)?.containerRuntimeEndpoint ?? ""),
    annotation: object.metadata.annotations?.[annotation],
    flag: new RegExp(`${flag}=([^\\s"]*)`).exec(await cluster.on(node, "cat", flagsFile))?.[1],
  };
}

async function restoreOldLayout(cluster: KubeadmCluster, node: string): Promise<void> {
  await cluster.on(node, "rm", `${folder}/${file}`);
  await cluster.on(node, "sed", "-i", `s|="|="${flag}=${endpoint} |`, flagsFile);
  await cluster.kubectl("annotate", "node", node, `${annotation}=${endpoint}`);
  await cluster.restartKubelet(node);
}
