import { rmSync } from "node:fs";
import { loadYaml } from "@kubernetes/client-node";
import { interruption as signal } from "../cli/interruption.ts";
import { installPulumi } from "../cli/pulumi/install.ts";
import { Stack } from "../cli/pulumi/stack.ts";
import { daemon } from "../components/plugin/handlers/daemon.ts";
import type { Client } from "../engine/cluster/client.ts";
import { hasCondition } from "../engine/cluster/objects.ts";
import { Daemons } from "../lib/host/daemons.ts";
import { run } from "../lib/host/exec.ts";
import type { Manifest } from "../lib/kubernetes/manifests.ts";
import { defaultStack, projectRoot } from "../lib/paths.ts";
import { waitFor } from "../lib/wait.ts";
import { timed } from "./measure.ts";
import { client, folder } from "./stack.ts";

interface Recorded {
  urn: string;
  type: string;
  inputs: never;
  dependencies?: string[];
  /** The provider's URN and its ID. */
  provider?: string;
}

async function recordedResources(): Promise<Recorded[]> {
  const { pulumi, env } = new Stack(defaultStack, await installPulumi({}));
  const args = ["stack", "export", "--show-secrets"];
  const json = await run(pulumi.cli, args, { cwd: projectRoot, env });
  const revealed = (_: string, value: { plaintext?: string } | null): unknown =>
    value?.plaintext ? JSON.parse(value.plaintext) : value;
  return (JSON.parse(json, revealed) as { deployment: { resources: Recorded[] } }).deployment
    .resources;
}

async function create(cluster: Client, object: Manifest): Promise<void> {
  const { name, namespace, annotations } = object.metadata;
  const patiently = { seconds: 60, signal };
  const isServed = async (): Promise<true | string> =>
    (await cluster.serves(object)) || "it is not";
  await waitFor(`${object.kind} to be served`, isServed, patiently);
  // The client wants its own spelling of a CRD's x-kubernetes fields.
  await cluster.create(loadYaml<Manifest>(JSON.stringify(object)));
  const condition = annotations?.["pulumi.com/waitFor"]?.replace("condition=", "");
  if (!condition) return;
  const isMet = async (): Promise<true | string> => {
    const seen = await cluster.get(object, name, namespace);
    return (seen && hasCondition(seen, condition)) || "it is not";
  };
  await waitFor(`${name} to be ${condition}`, isMet, patiently);
}

/**
 * Empties the stack that is up, then starts the same daemons and makes the same objects in the same
 * order, with no Pulumi. Keys, ports and kubeconfigs are reused. Returns the seconds that it took.
 */
export async function replay(): Promise<number> {
  const resources = await recordedResources();
  const daemons = new Daemons(folder());
  for (const name of daemons.names()) {
    await daemons.stop(name);
    rmSync(folder().workDir(name), { recursive: true, force: true });
  }
  const clusters = { management: client("management"), workload: client("workload") };
  const made = new Map<string, Promise<void>>();
  const make = async ({ type, inputs, dependencies = [], provider }: Recorded): Promise<void> => {
    const providerUrn = provider?.replace(/::[^:]*$/, "") ?? "";
    for (const urn of [...dependencies, providerUrn]) await made.get(urn);
    if (type === "rig:index:Daemon") await daemon.create(inputs, { signal, status() {} });
    if (type.startsWith("kubernetes:"))
      await create(clusters[providerUrn.endsWith("workload") ? "workload" : "management"], inputs);
  };
  // The state lists each resource after those that it depends on.
  return timed(() => {
    for (const resource of resources) made.set(resource.urn, make(resource));
    return Promise.all(made.values());
  });
}
