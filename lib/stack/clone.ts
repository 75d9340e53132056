// Copies a running stack of processes, at a fraction of what a Pulumi update costs.
import { readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { allChecked } from "../errors.ts";
import { Daemons, type Declaration } from "../host/daemons.ts";
import { type KeyValue, readObjects, writeObjects } from "../host/etcd.ts";
import { filesBelow, writePrivate } from "../host/files.ts";
import { claimFreePort, portsOf } from "../host/ports.ts";
import { StackFolder } from "../paths.ts";
import { providerComponent, type StackDescription } from "./description.ts";
import { startDaemon } from "./start-daemon.ts";

/** A stack as it was between tests. */
export interface Snapshot {
  stack: StackDescription;
  /** By the daemon's name. */
  declarations: Record<string, Declaration>;
  /** By the name of the etcd that holds them. */
  objects: Record<string, KeyValue[]>;
}

/** Keys and programs are the same in every clone, which the original outlives. */
const sharedFolders = ["pki", "programs"];

function isEtcd(daemon: string): boolean {
  return daemon.endsWith("-etcd");
}

/** Daemons of one step start together, after those of the steps before. */
function stepOf(daemon: string): number {
  if (isEtcd(daemon)) return 0;
  return daemon.endsWith("-apiserver") ? 1 : daemon === providerComponent ? 3 : 2;
}

/** Undefined on kind, or with a hollow cluster. */
export async function takeSnapshot(stack: StackDescription): Promise<Snapshot | undefined> {
  const { settings, components } = stack;
  const folder = new StackFolder(stack.folder);
  if (settings.runtime !== "process" || settings.hollowCluster || !components.some(isEtcd)) return;
  const snapshot: Snapshot = { stack, declarations: {}, objects: {} };
  for (const name of components) {
    snapshot.declarations[name] = new Daemons(folder).declarationOf(name);
    if (isEtcd(name)) snapshot.objects[name] = await readObjects(folder.workDir(name));
  }
  return snapshot;
}

/** Rewrites what names the original's folder and ports, so that it names the clone's. */
export class Relocation {
  constructor(
    private readonly from: string,
    private readonly to: string,
    private readonly ports: ReadonlyMap<string, number>,
  ) {}

  /** Every port has five digits, so the lengths within protobuf stay right. */
  addresses(text: string): string {
    return this.withPorts(text, /(?<=127\.0\.0\.1:)\d{5}/g);
  }

  /** For flags and environment variables, where a port may stand alone. */
  values<T>(data: T): T {
    const move = (text: string): string =>
      text
        .split(`${this.from}/`)
        .map((part) => this.withPorts(part, /(?<=^|[=:])\d{5}(?![\w.])/g))
        .join(`${this.to}/`);
    return JSON.parse(JSON.stringify(data), (_, value: unknown) =>
      typeof value === "string" ? move(value) : value,
    ) as T;
  }

  private withPorts(text: string, pattern: RegExp): string {
    return text.replace(pattern, (port) => `${this.ports.get(port) ?? port}`);
  }
}

/** Starts a stack in `folder` with the snapshot's daemons and objects, on ports of its own. */
export async function cloneStack(
  { stack, declarations, objects }: Snapshot,
  folder: StackFolder,
  signal: AbortSignal,
): Promise<StackDescription> {
  const original = new StackFolder(stack.folder);
  const ports = new Map<string, number>();
  for (const port of portsOf(original.path)) ports.set(port, await claimFreePort(folder.path));
  const relocation = new Relocation(original.path, folder.path, ports);

  for (const name of sharedFolders) symlinkSync(join(original.path, name), join(folder.path, name));
  const isCopied = (file: string): boolean =>
    /(\.kubeconfig|-audit-policy\.json)$/.test(file) ||
    file === relative(original.path, original.slots);
  for (const file of filesBelow(original.path, () => false).filter(isCopied)) {
    const content = readFileSync(join(original.path, file), "utf8");
    writePrivate(join(folder.path, file), relocation.addresses(content));
  }

  const start = async ([name, declared]: [string, Declaration]): Promise<void> => {
    const declaration = relocation.values(declared);
    new Daemons(folder).declare(name, declaration);
    await startDaemon(folder, name, declaration, signal);
    const moved = objects[name]?.map(({ key, value }) => ({
      key,
      value: btoa(relocation.addresses(atob(value))),
    }));
    if (moved) await writeObjects(folder.workDir(name), moved);
  };
  for (const step of [0, 1, 2, 3]) {
    const daemons = Object.entries(declarations).filter(([name]) => stepOf(name) === step);
    // All must end first, or a daemon could start after the folder has been removed.
    await allChecked(daemons.map((each) => () => start(each)));
  }

  const { kubeconfigs, hollowPods } = relocation.values(stack);
  const clone = { ...stack, stack: folder.name, folder: folder.path, kubeconfigs, hollowPods };
  writePrivate(folder.description, JSON.stringify(clone, null, 2));
  return clone;
}
