import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** A process ID alone can be recycled, so the start time goes with it. */
export interface ProcessRecord {
  pid: number;
  started: string;
}

function ps(...args: string[]): string {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  return spawnSync("ps", args, { env, encoding: "utf8", maxBuffer: Infinity }).stdout.trimEnd();
}

/** Empty for a process that has ended, or is another user's. */
export function fromProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** On Linux: the fields of a process's `stat` that follow its name. None if it has ended. */
export function statFields(pid: number): string[] {
  const stat = fromProc(pid, "stat");
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : [];
}

/** On Linux. */
export function allPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Boolean);
}

let bootId: string | undefined;

/** When the process began, in the system's own terms; nothing if it has ended. */
export function startTime(pid: number): string | undefined {
  if (process.platform !== "linux")
    return /^[^Z]\S*\s+(.+)/.exec(ps("-o", "state=,lstart=", "-p", `${pid}`).trim())?.[1];
  const fields = statFields(pid);
  bootId ??= fromProc("sys", "kernel/random/boot_id").trim();
  return fields[0] && fields[0] !== "Z" ? `${bootId}/${fields[19]}` : undefined;
}

export function isRunning({ pid, started }: ProcessRecord): boolean {
  return startTime(pid) === started;
}

export function commandLine(pid: number): string {
  return process.platform === "linux"
    ? fromProc(pid, "cmdline").replaceAll("\0", " ")
    : ps("-o", "command=", "-p", `${pid}`);
}

/** The processes that were started with this variable, which must hold no white space, and its value. */
export function processesWith(variable: string): (ProcessRecord & { value: string })[] {
  const environments =
    process.platform === "linux"
      ? allPids().map((pid) => `${pid} ${fromProc(pid, "environ").replaceAll("\0", " ")}`)
      : ps("-xEww", "-o", "pid=,command=").split("\n");
  return environments.flatMap((line) => {
    const value = new RegExp(` ${variable}=(\\S+)`).exec(line)?.[1];
    const pid = parseInt(line);
    const started = value && pid !== process.pid && startTime(pid);
    return value && started ? { pid, started, value } : [];
  });
}

/** Whether a signal or a debugger has stopped it. */
export function isStopped(pid: number): boolean {
  return statFields(pid)[0]?.toUpperCase() === "T";
}
