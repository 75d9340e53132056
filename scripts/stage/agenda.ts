import { allChecked, badInput } from "../../lib/errors.ts";
import type { TestPlan, TestResult } from "../../lib/results.ts";
import { type Scenario, type Settings, shardOf } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { readSuiteDefaults } from "../../lib/suite/defaults.ts";
import { deal } from "../../lib/suite/schedule.ts";
import { selectSpecs } from "../../lib/suite/specs.ts";
import { ensureSuite, suiteVersion } from "../../lib/toolchain/suite.ts";
import { knownFailures } from "../expectations/apply.ts";
import { type Expectations, matchExpectations, noExpectations } from "../expectations/file.ts";
import { interruption } from "../interruption.ts";
import { readReport } from "../report/read.ts";

/** What this machine is to run, and what to judge the results by. */
export interface Agenda extends Pick<TestPlan, "core" | "skips"> {
  scenarios: Scenario[];
  expectations: Expectations;
  baseline?: TestResult[];
}

export async function checkTestFiles(settings: Settings): Promise<void> {
  await allChecked([
    () => readSuiteDefaults(settings),
    () => settings.expect && matchExpectations(settings.expect, undefined),
    () => settings.baseline && readReport(settings.baseline),
  ]);
}

/** Reads and checks all that the tests are given. It starts nothing. */
export async function readAgenda(settings: Settings, subject: Subject): Promise<Agenda> {
  // First what needs no suite, which may take minutes to compile.
  await checkTestFiles(settings);
  const baseline = settings.baseline ? readReport(settings.baseline).tests : undefined;

  const suite = settings.tests.includes("core")
    ? await compiledSuite(settings, subject)
    : undefined;
  const specs = suite ? await selectSpecs(suite, settings) : undefined;
  const expectations = settings.expect
    ? matchExpectations(settings.expect, specs?.all)
    : noExpectations;
  const skips = settings.runKnownFailures ? {} : knownFailures(expectations);
  const { index, count } = shardOf(settings) ?? { index: 1, count: 1 };

  const selected = specs?.selected ?? [];
  const toRun = selected.filter((spec) => !skips[spec]);
  const hand = deal(toRun, count, settings.suite)[index - 1] ?? [];
  // The first shard also takes what cannot be split.
  const others = settings.tests.filter((name) => name !== "core" && index === 1);
  if (hand.length === 0 && others.every((name) => skips[name])) {
    throw badInput(
      index > 1
        ? `shard is ${settings.shard}, and there are only ${toRun.length} specs to run. Use fewer shards.`
        : "Every test chosen is a known failure. Add --run-known-failures, or choose others.",
    );
  }
  const mine = selected.filter((spec) => hand.includes(spec) || (index === 1 && skips[spec]));
  return {
    scenarios: [...new Set(settings.tests)].filter((name) => name === "core" || index === 1),
    core: suite ? { suite, specs: mine } : undefined,
    skips,
    expectations,
    baseline,
  };
}

function compiledSuite(settings: Settings, subject: Subject): Promise<string> {
  const source = settings.coreDir ?? suiteVersion(settings, subject);
  // Not on standard error, which Pulumi shows as the reason that the stage failed.
  const notice = setTimeout(
    () => console.log(`Compiling core's ${settings.suite} suite from ${source}`),
    3000,
  );
  return ensureSuite(settings, subject, interruption).finally(() => clearTimeout(notice));
}
