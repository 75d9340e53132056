import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../hash.ts";
import type { StackFolder } from "../paths.ts";
import { run } from "./exec.ts";
import { namesIn } from "./files.ts";

/** Short and unique. It leaves out the stack's name, as core's suite takes any pod with "karpenter" in its name for the controller. */
export function kindClusterName(folder: StackFolder, role: string): string {
  return `rig-${sha256(folder.path).slice(0, 8)}-${role}`;
}

/** The repository of the images made for one cluster. No registry can ever serve this host. */
export function imagePrefix(cluster: string): string {
  return `rig.invalid/${cluster}`;
}

export function nodeContainer(cluster: string): string {
  return `${cluster}-control-plane`;
}

async function listed(...args: string[]): Promise<string[]> {
  return (await run("docker", args)).split("\n").filter(Boolean);
}

/** Where other containers reach the cluster's node; nothing if it is stopped or gone. */
export async function nodeAddress(cluster: string): Promise<string | undefined> {
  const [id] = await listed("ps", "--quiet", `--filter=name=^${nodeContainer(cluster)}$`);
  const format = "--format={{range .NetworkSettings.Networks}}{{println .IPAddress}}{{end}}";
  return id && (await listed("inspect", format, id))[0];
}

/** Removes one cluster's containers, images and record. kind's network is shared, so it stays. */
export async function removeKindCluster(folder: StackFolder, cluster: string): Promise<void> {
  const label = `--filter=label=io.x-k8s.kind.cluster=${cluster}`;
  const containers = await listed("ps", "--all", "--quiet", label);
  if (containers.length > 0) await run("docker", ["rm", "--force", "--volumes", ...containers]);
  const ours = `--filter=reference=${imagePrefix(cluster)}/*`;
  const images = await listed("images", "--format={{.Repository}}:{{.Tag}}", ours);
  if (images.length > 0) await run("docker", ["image", "rm", ...images]);
  rmSync(folder.kindCluster(cluster), { recursive: true, force: true });
}

/** The clusters that a stack may have made. Each is recorded before it is created. */
export function recordedKindClusters(folder: StackFolder): string[] {
  return namesIn(folder.kindClusters);
}

/** Loads $IMAGE, of $PLATFORM, into the cluster $NAME with the program $KIND. */
export function imageLoadingScript(): string {
  return readFileSync(join(import.meta.dirname, "load-image.sh"), "utf8");
}

/** Runs a command in the cluster's node, and returns its output. */
export function inNode(cluster: string, ...command: string[]): Promise<string> {
  return run("docker", ["exec", nodeContainer(cluster), ...command]);
}
