import { statSync } from "node:fs";
import type { KubeConfig } from "@kubernetes/client-node";
import { badInput, messageOf } from "../errors.ts";

const maxKubeconfigMiB = 16;

/** Reads a kubeconfig that the user named in this setting. */
export async function loadKubeconfig(setting: string, path: string): Promise<KubeConfig> {
  const config = new (await import("@kubernetes/client-node")).KubeConfig();
  try {
    const stat = statSync(path);
    if (!stat.isFile()) throw new Error("it is not a regular file");
    if (stat.size > maxKubeconfigMiB * 2 ** 20)
      throw new Error(`it has ${stat.size} bytes; it may have ${maxKubeconfigMiB} MiB`);
    config.loadFromFile(path);
  } catch (error) {
    // A parser's message goes on to quote the file, which holds credentials.
    const [cause] = messageOf(error).split("\n");
    throw badInput(`${setting}: cannot read ${path} (${cause}). Name a kubeconfig file.`);
  }
  if (!config.getCurrentCluster()) {
    throw badInput(
      `${setting}: ${path} has no current context. Choose one with \`kubectl config use-context\`.`,
    );
  }
  return config;
}
