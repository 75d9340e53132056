// Runs the rig against each planted provider fault, and prints which were caught. See docs/mutants.md.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { stringify } from "yaml";
import { interruption } from "../cli/interruption.ts";
import { runCommand } from "../cli/run-command.ts";
import { readExpectations } from "../engine/record/expectation-file.ts";
import { hasReport, readReport } from "../engine/record/read-report.ts";
import { invariants } from "../engine/record/record.ts";
import type { Report } from "../engine/record/report.ts";
import { table } from "../engine/report/summary.ts";
import { badInput, RigError } from "../lib/errors.ts";
import { run } from "../lib/host/exec.ts";
import { withScratch } from "../lib/host/scratch.ts";
import { projectRoot, rigScript } from "../lib/paths.ts";
import { buildMutants, mutantSuite } from "./build-mutants.ts";

const shipped = join(projectRoot, "expectations", "karpenter-provider-cluster-api.yaml");
const furtherScenarios =
  "spot-pool,garbage-collection,standalone-nodeclaim,node-overlay,races,features";
const expecting = `--expect=${shipped}`;
const sound = "none";

type Rig = (step: string, ...flags: string[]) => Promise<Report>;

/** Builds the mutants' binary, and writes the files that a run of it needs. */
async function prepare(
  folder: string,
): Promise<{ binary: string; flags: string[]; specsOnly: string }> {
  const { binary, flags } = await buildMutants(folder, interruption);
  const specsOnly = join(folder, "specs-only.yaml");
  const reason = "Core's suite has no such check.";
  const unchecked = { name: "invariants", reason, flakyIn: ["core"], invariants };
  writeFileSync(specsOnly, stringify({ bugs: [...readExpectations(shipped), unchecked] }));
  return { binary, flags: [...flags, `--core-version=${mutantSuite}`, "--fail-fast"], specsOnly };
}

function caughtBy({ violations, tests, error }: Report): string {
  const violation = violations.find(({ expected }) => !expected);
  const failure = tests.find(({ outcome }) => outcome === "failed");
  const check = violation?.invariant ?? (failure ? `${failure.scenario}: ${failure.name}` : error);
  return `${check} (${(violation ?? failure)?.cause ?? "unknown"})`;
}

/** Whether a spec itself fails, with every invariant excused. */
async function specsAlone(rig: Rig, expectations: string): Promise<string> {
  const { verdict, tests } = await rig("core", "--tests=core", `--expect=${expectations}`);
  const isOfSuite = tests.some(
    ({ outcome, reason = "" }) => outcome === "failed" && /\w\.go:\d+/.test(reason),
  );
  return isOfSuite ? "yes" : verdict === "pass" ? "no" : "not known: the rig ends the run first";
}

async function rowOf(
  name: string,
  rig: Rig,
  specsOnly?: string,
): Promise<{ row: string[]; isRight: boolean }> {
  let report = await rig("default", expecting);
  const isFurther = report.verdict === "pass";
  if (isFurther) report = await rig("further", expecting, `--tests=${furtherScenarios}`);
  if (report.verdict === "pass") report = await rig("faults", expecting, "--tests=faults");
  const { verdict, fault, timings } = report;
  const result = { pass: "passed", fail: "caught", error: `error: the ${fault}'s fault` }[verdict];
  const row =
    verdict === "pass"
      ? [name, name === sound ? result : "SURVIVED", "", "", "", ""]
      : [
          ...[name, result, isFurther ? "no" : "yes", caughtBy(report)],
          `${Math.round(timings.testSeconds ?? 0)}`,
          specsOnly ? await specsAlone(rig, specsOnly) : "not run",
        ];
  return { row, isRight: verdict === (name === sound ? "pass" : "fail") };
}

async function main(folder: string): Promise<number> {
  const options = { "skip-specs-alone": { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { binary, flags, specsOnly } = await prepare(folder);
  const all = (await run(binary, ["--list"])).split("\n").map((line) => line.split("\t")[0] ?? "");
  const unknown = positionals.find((name) => !all.includes(name));
  if (unknown) throw badInput(`There is no mutant ${unknown}. Use any of: ${all.join(" ")}.`);

  const results = [];
  for (const name of positionals.length > 0 ? positionals : all) {
    const rig: Rig = async (step, ...more) => {
      const out = join("out", "mutants", name, step);
      const args = ["run", ...flags, `--provider-arg=--mutant=${name}`, `--out=${out}`, ...more];
      const { exitCode, stderr } = await execa(process.execPath, [rigScript, ...args], {
        cancelSignal: interruption,
        forceKillAfterDelay: false,
        reject: false,
      });
      interruption.throwIfAborted();
      if (exitCode === 2) throw badInput(stderr);
      if (!hasReport(out)) throw new RigError(stderr);
      return readReport(out);
    };
    const result = await rowOf(name, rig, values["skip-specs-alone"] ? undefined : specsOnly);
    console.error(result.row.filter(Boolean).join(" | "));
    results.push(result);
  }
  const header = [
    "Mutant",
    "Result",
    "By the default run",
    "Check",
    "Seconds",
    "Core's quick specs alone",
  ];
  console.log(
    table(
      header,
      results.map(({ row }) => row),
    ),
  );
  return results.every(({ isRight }) => isRight) ? 0 : 1;
}

await runCommand(() => withScratch(main));
