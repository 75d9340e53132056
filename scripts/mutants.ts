// Runs the rig against each planted provider fault and each sound variant, and prints the results. See docs/mutants.md.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { interruption } from "../cli/interruption.ts";
import { runCommand } from "../cli/run-command.ts";
import { readExpectations } from "../engine/record/expectation-file.ts";
import { invariants } from "../engine/record/record.ts";
import type { Report } from "../engine/record/report.ts";
import { table } from "../engine/report/summary.ts";
import { badInput } from "../lib/errors.ts";
import { withScratch } from "../lib/host/scratch.ts";
import { buildMutants } from "./build-mutants.ts";
import { listed, mutantFlags, runRig, secondsToRed, shipped } from "./run-mutant.ts";

const furtherScenarios = "spot-pool,garbage-collection,standalone-nodeclaim,node-overlay,features";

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
  return { binary, flags, specsOnly };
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
  isSound: boolean,
  rig: Rig,
  specsOnly?: string,
): Promise<{ row: string[]; isRight: boolean }> {
  // A variant keeps other records than the reference provider, so it is no later release of that.
  const isVariant = isSound && name !== "none";
  let report = await rig("default");
  const isFurther = report.verdict === "pass";
  if (isFurther) report = await rig("further", `--tests=${furtherScenarios}`);
  if (report.verdict === "pass") report = await rig("faults", "--tests=faults");
  if (report.verdict === "pass" && !isVariant)
    report = await rig("upgrade", "--tests=upgrade", "--upgrade-from=self-test");
  if (report.verdict === "pass") report = await rig("soak", "--tests=soak");
  const { verdict, fault } = report;
  const result = { pass: "passed", fail: "caught", error: `error: the ${fault}'s fault` }[verdict];
  const row =
    verdict === "pass"
      ? [name, isSound ? result : "SURVIVED", "", "", "", ""]
      : [
          ...[name, result, isFurther ? "no" : "yes", caughtBy(report)],
          `${secondsToRed(report)}`,
          specsOnly ? await specsAlone(rig, specsOnly) : "not run",
        ];
  return { row, isRight: verdict === (isSound ? "pass" : "fail") };
}

async function main(folder: string): Promise<number> {
  const options = { "skip-specs-alone": { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { binary, flags, specsOnly } = await prepare(folder);
  const variants = await listed(binary, "--list-variants");
  const all = [...(await listed(binary, "--list")), ...variants];
  const unknown = positionals.find((name) => !all.includes(name));
  if (unknown) throw badInput(`There is no mutant ${unknown}. Use any of: ${all.join(" ")}.`);

  const results = [];
  for (const name of positionals.length > 0 ? positionals : all) {
    const isVariant = variants.includes(name);
    const own = isVariant ? [`--provider-arg=--variant=${name}`] : mutantFlags(name);
    const rig: Rig = (step, ...more) =>
      runRig(join("out", "mutants", name, step), [...flags, ...own, ...more]);
    const alone = values["skip-specs-alone"] || isVariant ? undefined : specsOnly;
    const result = await rowOf(name, isVariant || name === "none", rig, alone);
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
