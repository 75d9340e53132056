import { join, resolve } from "node:path";
import { interruption } from "../cli/interruption.ts";
import { Client } from "../engine/cluster/client.ts";
import { readReport } from "../engine/record/read-report.ts";
import type { Report } from "../engine/record/report.ts";
import { run } from "../lib/host/exec.ts";
import { defaultStack, rigHome, rigScript, StackFolder } from "../lib/paths.ts";
import { withoutUserChoices } from "../scripts/environment.ts";
import { timed } from "./measure.ts";

/** The checkout in `make bench PROVIDER=…`, as a full path: the commands run in another folder. */
export const baselineProvider = process.env.RIG_PROVIDER && resolve(process.env.RIG_PROVIDER);

export function folder(): StackFolder {
  return StackFolder.of(defaultStack);
}

export function client(cluster: string): Client {
  return new Client(folder().kubeconfig(cluster));
}

/** Runs a command that must succeed, and returns its seconds. */
export function rig(
  args: string[],
  variables: Record<string, string> = {},
  script: string = rigScript,
): Promise<number> {
  const env = { ...withoutUserChoices, ...variables };
  const options = { cwd: rigHome(), env, cancelSignal: interruption };
  return timed(() => run(process.execPath, [script, ...args], options));
}

export function upToProvider(...flags: string[]): Promise<number> {
  return rig(["up", "--until=karpenter", ...flags]);
}

export function destroy(): Promise<number> {
  return rig(["destroy", "--remove"]);
}

/** The report of a `rig run` that must pass. */
export async function passingRun(...flags: string[]): Promise<Report> {
  const out = join(rigHome(), "out");
  await rig(["run", `--out=${out}`, ...flags]);
  return readReport(out);
}
