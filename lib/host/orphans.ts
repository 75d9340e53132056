import { join, sep } from "node:path";
import { sha256 } from "../hash.ts";
import { rigHome } from "../paths.ts";
import { waitFor } from "../wait.ts";
import {
  allPids,
  processesWith,
  isRunning,
  type ProcessRecord,
  startTime,
  statFields,
} from "./process-table.ts";

// A killed process cannot say what it started, so each child names its owner in a variable.
export const runVariable = "RIG_RUN";
const daemonVariable = "RIG_DAEMON_OF";
const daemonNameVariable = "RIG_DAEMON";
const scopeVariable = "RIG_WITHIN";

let supervisorTag: string | undefined;

/** A name for this process that no later one will have. It is safe in a file's name. */
export function ownTag(): string {
  return supervisorTag ?? tagOf(process.pid);
}

/** Holds locks and files in the supervisor's name from now on. That is the process that the user knows. */
export function actFor(supervisor: number): void {
  supervisorTag = tagOf(supervisor);
}

function tagOf(pid: number): string {
  return `${pid}-${sha256(startTime(pid) ?? "").slice(0, 8)}`;
}

/** Whether the process with this tag still runs. A bare process ID will do for a tag. */
export function isAlive(tag: string): boolean {
  const pid = parseInt(tag);
  return startTime(pid) !== undefined && (tag === `${pid}` || tag === tagOf(pid));
}

/** The value of `runVariable` for what the process with this tag starts. */
export function runMark(tag: string): string {
  return `${tag}:${encodeURIComponent(rigHome()).replaceAll("'", "%27")}`;
}

/** Marks all that this process starts from now on, unless it is itself part of another's run. */
export function markChildren(owner: string = ownTag()): void {
  process.env[runVariable] ||= runMark(owner);
}

/** Marks what must not outlive a command or a test. Scopes nest. */
export function scopeMark(scope: string): Record<string, string> {
  return { [scopeVariable]: [process.env[scopeVariable] ?? [], scope].flat().join(",") };
}

/** What was started with this scope's mark, in whatever session, apart from daemons. */
export function startedWithin(scope: string): ProcessRecord[] {
  return withoutDaemons(
    processesWith(scopeVariable).filter(({ value }) => value.split(",").includes(scope)),
  );
}

/** The children of a live process at any depth, apart from daemons. Empty except on Linux. */
export function descendantsOf(ancestor: number): ProcessRecord[] {
  if (process.platform !== "linux") return [];
  const table = allPids().map((pid) => ({ pid, parent: Number(statFields(pid)[1]) }));
  const childrenOf = (of: number): ProcessRecord[] =>
    withoutDaemons(
      table
        .filter(({ parent }) => parent === of)
        .map(({ pid }) => ({ pid, started: startTime(pid) ?? "ended" })),
    ).flatMap((child) => [child, ...childrenOf(child.pid)]);
  return childrenOf(ancestor);
}

function withoutDaemons(records: ProcessRecord[]): ProcessRecord[] {
  const daemons = records.length > 0 ? processesWith(daemonVariable) : [];
  return records.filter(({ pid }) => !daemons.some((daemon) => daemon.pid === pid));
}

/** Daemons outlive their run, and belong to a stack's folder. */
export function daemonMark(folder: string, name: string): Record<string, string> {
  return {
    [daemonVariable]: encodeURIComponent(folder),
    [daemonNameVariable]: encodeURIComponent(join(folder, name)),
  };
}

/** One daemon, and all that it has started. */
export function familyOf(folder: string, name: string): ProcessRecord[] {
  const mark = daemonMark(folder, name)[daemonNameVariable];
  return processesWith(daemonNameVariable).filter(({ value }) => value === mark);
}

function isWithin(encoded: string, folder: string): boolean {
  return `${encoded}${encodeURIComponent(sep)}`.startsWith(encodeURIComponent(folder + sep));
}

/** What killed runs of this RIG_HOME left running: an engine, its plugins, tests, a compiler. */
export function orphansOf(home: string): ProcessRecord[] {
  return processesWith(runVariable).filter(({ value }) => {
    const [tag = "", of = ""] = value.split(":");
    return isWithin(of.replaceAll("%27", "'"), home) && !isAlive(tag);
  });
}

/** Every daemon of the stacks at or below this folder, with its children, recorded or not. */
export function daemonsWithin(folder: string): (ProcessRecord & { folder: string })[] {
  return processesWith(daemonVariable)
    .filter(({ value }) => isWithin(value, folder))
    .map(({ value, ...record }) => ({ ...record, folder: decodeURIComponent(value) }));
}

/** Kills what `find` finds until it finds nothing, since a process may start another as it goes. */
export async function killAll(find: () => ProcessRecord[]): Promise<void> {
  let found: ProcessRecord[] = [];
  const isNoneLeft = (): true | string => {
    // A dying process loses its environment, and so its mark, some time before it ends.
    const records = [...found.filter(isRunning), ...find()];
    found = [...new Map(records.map((record) => [record.pid, record])).values()];
    for (const record of found) {
      try {
        if (isRunning(record)) process.kill(record.pid, "SIGKILL");
      } catch (error) {
        if (isRunning(record)) throw error;
      }
    }
    return found.length === 0 || `processes ${found.map(({ pid }) => pid).join(", ")}`;
  };
  await waitFor("leftover processes to end", isNoneLeft, { seconds: 30 });
}
