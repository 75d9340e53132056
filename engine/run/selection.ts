import { randomInt } from "node:crypto";
import { allChecked, badInput } from "../../lib/errors.ts";
import { type Scenario, type Settings, shardOf } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { ensureSuite, suiteVersion } from "../../lib/toolchain/suite.ts";
import { type Expectations, matchExpectations, noExpectations } from "../judge/expectation-file.ts";
import { knownFailures } from "../judge/expectations.ts";
import { readReport } from "../report/read.ts";
import type { TestResult } from "../results.ts";
import type { Progress } from "./progress.ts";
import { shardsOf } from "./schedule.ts";
import { selectSpecs } from "./specs.ts";
import { readSuiteDefaults, type SuiteDefaults } from "./suite-defaults.ts";

/** The tests that this machine is to run, with every file that they need, read once. */
export interface Selection {
  scenarios: Scenario[];
  /** Core's compiled suite, and the specs to take from it. */
  core?: { suite: string; specs: string[] };
  /** Why not to run a spec or a scenario, by its name. */
  skips: Record<string, string>;
  defaults: SuiteDefaults;
  seed: number;
  expectations: Expectations;
  baseline?: TestResult[];
}

/** Checks the files that need no compiled suite, and returns those that are ready to use. */
export async function readTestFiles(
  settings: Settings,
): Promise<Pick<Selection, "defaults" | "baseline">> {
  const [defaults, baseline] = await allChecked([
    () => readSuiteDefaults(settings),
    () => (settings.baseline ? readReport(settings.baseline).tests : undefined),
    () => settings.expect && matchExpectations(settings.expect, undefined),
  ] as const);
  return { defaults, baseline };
}

/** Reads and checks all that the tests are given. It starts nothing. */
export async function select(
  settings: Settings,
  subject: Subject | undefined,
  progress: Progress,
  signal?: AbortSignal,
): Promise<Selection> {
  // A mistake in a file should not wait for the suite, which may take minutes to compile.
  const files = await readTestFiles(settings);
  const suite = settings.tests.includes("core")
    ? await compiledSuite(settings, subject, progress, signal)
    : undefined;
  const specs = suite ? await selectSpecs(suite, settings) : undefined;
  const expectations = settings.expect
    ? matchExpectations(settings.expect, specs?.all)
    : noExpectations;
  const skips = settings.runKnownFailures ? {} : knownFailures(expectations);
  const { index, count } = shardOf(settings) ?? { index: 1, count: 1 };

  const selected = specs?.selected ?? [];
  const toRun = selected.filter((spec) => !skips[spec]);
  const share = shardsOf(toRun, count, settings.suite)[index - 1] ?? [];
  // The first shard also takes what cannot be split.
  const others = settings.tests.filter((name) => name !== "core" && index === 1);
  if (share.length === 0 && others.every((name) => skips[name])) {
    throw badInput(
      index > 1
        ? `shard is ${settings.shard}, and there are only ${toRun.length} specs to run. Use fewer shards.`
        : "Every test chosen is a known failure. Add --run-known-failures, or choose others.",
    );
  }
  const mine = selected.filter((spec) => share.includes(spec) || (index === 1 && skips[spec]));
  return {
    ...files,
    scenarios: [...new Set(settings.tests)].filter((name) => name === "core" || index === 1),
    core: suite ? { suite, specs: mine } : undefined,
    skips,
    seed: settings.seed ?? randomInt(1, 2 ** 31),
    expectations,
  };
}

function compiledSuite(
  settings: Settings,
  subject: Subject | undefined,
  progress: Progress,
  signal?: AbortSignal,
): Promise<string> {
  if (!subject)
    throw badInput(
      "The stack has no provider for core to test. Run `rig up --until karpenter` first.",
    );
  const source = settings.coreDir ?? suiteVersion(settings, subject);
  const notice = setTimeout(
    () => progress.notice(`Compiling core's ${settings.suite} suite from ${source}`),
    3000,
  );
  return ensureSuite(settings, subject, signal).finally(() => clearTimeout(notice));
}
