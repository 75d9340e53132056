import { join } from "node:path";
import { execa } from "execa";
import { interruption } from "../cli/interruption.ts";
import { hasReport, readReport } from "../engine/record/read-report.ts";
import type { Report } from "../engine/record/report.ts";
import { badInput, RigError } from "../lib/errors.ts";
import { run } from "../lib/host/exec.ts";
import { projectRoot, rigScript } from "../lib/paths.ts";
import { mutantSuite } from "./build-mutants.ts";

export const shipped = join(projectRoot, "expectations", "karpenter-provider-cluster-api.yaml");

/** The names of the mutants, or of the sound variants. */
export async function listed(
  binary: string,
  flag: "--list" | "--list-variants",
): Promise<string[]> {
  return (await run(binary, [flag])).split("\n").map((line) => line.split("\t")[0] ?? "");
}

/** Upstream's provider has this very fault, so its file lists it. */
const likeUpstream = "offers-no-spot";

/** A mutant must be caught in spite of upstream's excuses. */
export function mutantFlags(name: string): string[] {
  const excuses = name === likeUpstream ? [] : [`--expect=${shipped}`];
  return [`--provider-arg=--mutant=${name}`, `--core-version=${mutantSuite}`, ...excuses];
}

/** The report of a `rig run` that stops at its first failure. */
export async function runRig(out: string, flags: string[]): Promise<Report> {
  const args = [rigScript, "run", "--fail-fast", `--out=${out}`, ...flags];
  const options = {
    cancelSignal: interruption,
    forceKillAfterDelay: false,
    reject: false,
  } as const;
  const { exitCode, stderr } = await execa(process.execPath, args, options);
  interruption.throwIfAborted();
  if (exitCode === 2) throw badInput(stderr);
  if (!hasReport(out)) throw new RigError(stderr);
  return readReport(out);
}

/** From the start of the tests to the end of such a run. */
export function secondsToRed({ timings }: Report): number {
  return Math.round(timings.testSeconds ?? 0);
}
