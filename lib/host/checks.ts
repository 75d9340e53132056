import { existsSync, readFileSync, statfsSync } from "node:fs";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import semver from "semver";
import { messageOf } from "../errors.ts";
import { projectRoot } from "../paths.ts";
import type { Settings } from "../settings/index.ts";
import { goRoot } from "../toolchain/versions.ts";
import { engineMemory } from "./docker.ts";
import { run } from "./exec.ts";

/** One fact about this machine. It has a remedy if it would stop a run. */
export interface Finding {
  subject: string;
  seen: string;
  remedy?: string;
}

const GiB = 2 ** 30;
const stackBytes = { process: 2 * GiB, kind: 4 * GiB };
// A hollow kubelet, and its share of the control planes.
const nodeBytes = 32 * 2 ** 20;
export const diskNeeded = { stack: GiB, build: 12 * GiB };

function finding(subject: string, seen: string, isEnough: boolean, remedy: string): Finding {
  return { subject, seen, remedy: isEnough ? undefined : remedy };
}

function inGiB(bytes: number): string {
  return `${(bytes / GiB).toFixed(1)} GiB`;
}

function nodesOf({ tests, until, nodes, hollowCluster }: Settings): number {
  return until === "tests" && tests.includes("scale") && !hollowCluster ? nodes : 0;
}

export function checkNode(): Finding {
  const { engines } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8")) as {
    engines: { node: string };
  };
  const isEnough = semver.satisfies(process.version, engines.node);
  return finding("Node", process.version, isEnough, `Install Node ${engines.node}.`);
}

export async function checkGo(): Promise<Finding> {
  const needed = /^go (\S+)/m.exec(readFileSync(join(goRoot, "go.mod"), "utf8"))?.[1] ?? "";
  // Outside the module, and with no download: this changes nothing.
  const options = { cwd: "/", env: { GOTOOLCHAIN: "local" } };
  const seen = await run("go", ["env", "GOVERSION"], options).catch(() => "not found");
  const isEnough = semver.gte(semver.coerce(seen) ?? "0.0.0", semver.coerce(needed) ?? "0.0.0");
  return finding("Go", seen, isEnough, `Install Go ${needed} or later.`);
}

export function checkMemory(
  settings: Settings,
  bytes: number = Math.min(totalmem(), process.constrainedMemory() || Infinity),
  remedy = "use a larger machine",
): Finding {
  const fitting = Math.floor((bytes - stackBytes[settings.runtime]) / nodeBytes);
  const nodes = nodesOf(settings);
  return finding(
    "Memory",
    `${inGiB(bytes)}, enough for ${Math.max(0, fitting)} nodes`,
    nodes <= fitting,
    fitting > 0
      ? `nodes is ${nodes}. Lower it, or ${remedy}.`
      : `A stack needs ${inGiB(stackBytes[settings.runtime])}, so ${remedy}.`,
  );
}

/** `variable` is the one that moves the folder. */
export function checkDisk(folder: string, needed: number, variable: string): Finding {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize } = statfsSync(existing);
  return finding(
    `Disk for ${folder}`,
    `${inGiB(bavail * bsize)} free`,
    bavail * bsize >= needed,
    `It needs ${inGiB(needed)}. Free some space, run \`rig gc\`, or set ${variable}.`,
  );
}

export async function checkOpenFiles(settings: Settings): Promise<Finding> {
  // Go and Node raise their own limit as far as this one.
  const seen = await run("/bin/sh", ["-c", "ulimit -Hn"]);
  const needed = 1024 + 4 * nodesOf(settings);
  const isEnough = seen === "unlimited" || Number(seen) >= needed;
  return finding("Open files", seen, isEnough, `Raise the hard limit (nofile) to ${needed}.`);
}

export function checkInotify(settings: Settings): Finding[] {
  const path = "/proc/sys/fs/inotify/max_user_instances";
  if (!existsSync(path)) return [];
  const seen = Number(readFileSync(path, "utf8"));
  // Each program that serves TLS watches its certificates. A hollow kubelet needs none.
  const needed = settings.runtime === "kind" ? 128 : 16 * (settings.parallel ?? 1);
  const remedy = `Run \`sudo sysctl fs.inotify.max_user_instances=${Math.max(512, needed)}\`.`;
  return [finding("inotify instances", `${seen}`, seen >= needed, remedy)];
}

/** On kind, the stack and its nodes run in the engine's memory. */
export function checkEngine(settings: Settings): Promise<Finding> {
  return engineMemory().then(
    (bytes) => ({
      ...checkMemory(settings, bytes, "give Docker more"),
      subject: "Docker's memory",
    }),
    (error: unknown) => ({ subject: "Docker", seen: "no answer", remedy: messageOf(error) }),
  );
}

/** One sentence for each finding that would stop a run. */
export function complaints(...findings: Finding[]): string[] {
  return findings.flatMap(({ subject, seen, remedy }) =>
    remedy ? `${subject}: ${seen}. ${remedy}` : [],
  );
}
