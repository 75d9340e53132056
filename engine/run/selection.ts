import { randomInt } from "node:crypto";
import { allChecked, badInput } from "../../lib/errors.ts";
import {
  externalProvider,
  type Scenario,
  type Settings,
  shardOf,
} from "../../lib/settings/index.ts";
import { type ProviderSlot, resolveSecondProvider } from "../../lib/slots/provider.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { ensureSuite, suiteVersion } from "../../lib/toolchain/suite.ts";
import { type Measured, measuredIn } from "../judge/baseline.ts";
import {
  type Expectations,
  matchExpectations,
  noExpectations,
} from "../record/expectation-file.ts";
import { knownFailures, tooWide } from "../judge/expectations.ts";
import { readReport } from "../record/read-report.ts";
import { matchesFocus, unusedFocusWarning } from "./focus.ts";
import type { Progress } from "./progress.ts";
import { readScenarios } from "./scenario-files.ts";
import { loadTests, type Test } from "./scenarios.ts";
import { shardsOf } from "./schedule.ts";
import { unmetNeed } from "./spec-needs.ts";
import { selectSpecs } from "../suite/specs.ts";
import { readSuiteDefaults, type SuiteDefaults } from "../steps/defaults.ts";

/** What chose the tests, as a report gives it. What concerns specs is absent unless `core` is a scenario. */
export interface SelectionSummary {
  scenarios: Scenario[];
  specs?: Settings["specs"];
  focus?: string;
  skip?: string;
  /** How many specs the suite has, how many were selected in all shards, and how many ran. */
  total?: number;
  selected?: number;
  ran?: number;
}

/** The tests that this machine is to run, with every file that they need, read once. */
export interface Selection {
  scenarios: Scenario[];
  /** The tests of those that are not built in. */
  ownTests: Test[];
  /** Core's compiled suite, and the specs to take from it. */
  core?: { suite: string; specs: string[] };
  /** Why not to run a test or a scenario, by its name. */
  skips: Record<string, string>;
  defaults: SuiteDefaults;
  seed: number;
  expectations: Expectations;
  baseline?: Measured;
  against?: ProviderSlot;
  summary: SelectionSummary;
  warnings: string[];
}

/** Such as "scale and core; 1 of 99 specs, focus Drift". */
export function describeSelection(summary: SelectionSummary): string {
  const { scenarios, specs, focus, skip, total, selected, ran = selected } = summary;
  const names = new Intl.ListFormat("en-GB").format(scenarios);
  if (total === undefined)
    return `${names}${focus ? `, focus ${focus}` : ""}; none of core's specs`;
  const ofSpecs = [
    `${ran} of ${total} specs`,
    ran !== selected && `of ${selected} selected`,
    specs === "quick" && "the quick set (--specs all has the rest)",
    focus && `focus ${focus}`,
    skip && `skip ${skip}`,
  ];
  return `${names}; ${ofSpecs.filter(Boolean).join(", ")}`;
}

/** Checks the files that need no compiled suite, and returns those that are ready to use. */
export async function readTestFiles(
  settings: Settings,
): Promise<Pick<Selection, "defaults" | "baseline" | "scenarios" | "ownTests">> {
  const [scenarios, defaults, baseline] = await allChecked([
    () => readScenarios(settings),
    () => readSuiteDefaults(settings),
    () => (settings.baseline ? measuredIn(readReport(settings.baseline)) : undefined),
    () => settings.expect && matchExpectations(settings.expect, undefined),
  ] as const);
  return { ...scenarios, defaults, baseline };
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
  const against = settings.against
    ? await secondProvider(settings.against, settings, subject)
    : undefined;
  const suite = settings.tests.includes("core")
    ? await compiledSuite(settings, subject, progress, signal)
    : undefined;
  const { focus, skip } = settings;
  const { scenarios } = files;
  const others = focus ? await loadTests(files, settings) : [];
  // The names of learned tests are not known yet.
  const isFocusUsed = others.some((test) => test.learned ?? matchesFocus(test, focus ?? ""));
  const specs = suite ? await selectSpecs(suite, settings, isFocusUsed) : undefined;
  const expectations = settings.expect
    ? matchExpectations(settings.expect, specs?.all)
    : noExpectations;
  const selected = specs?.selected ?? [];
  const skips = settings.runKnownFailures ? {} : knownFailures(expectations);
  for (const spec of selected) {
    const reason = subject && unmetNeed(spec, subject);
    if (reason) skips[spec] = reason;
  }
  const mine = shareOf(selected, scenarios, skips, settings);

  const summary = {
    scenarios,
    ...(isFocusUsed && { focus }),
    ...(specs && {
      specs: specs.set,
      focus,
      skip,
      total: specs.all.length,
      selected: selected.length,
    }),
  };
  const warnings = [...(specs?.warnings ?? []), ...tooWide(expectations)];
  if (focus && !specs && !isFocusUsed) warnings.push(unusedFocusWarning(focus));
  progress.notice(`Selected: ${describeSelection(summary)}`);
  for (const warning of warnings) progress.notice(`Warning: ${warning}`);
  const isFirstShard = (shardOf(settings)?.index ?? 1) === 1;
  return {
    ...files,
    against,
    scenarios: scenarios.filter((name) => name === "core" || isFirstShard),
    core: suite ? { suite, specs: mine } : undefined,
    skips,
    seed: settings.seed ?? randomInt(1, 2 ** 31),
    expectations,
    summary,
    warnings,
  };
}

/** This shard's specs. The first also takes the other scenarios, and reports the skips. */
function shareOf(
  selected: string[],
  scenarios: Scenario[],
  skips: Selection["skips"],
  settings: Settings,
): string[] {
  const { index, count } = shardOf(settings) ?? { index: 1, count: 1 };
  const toRun = selected.filter((spec) => !skips[spec]);
  const share = shardsOf(toRun, count, settings.suite)[index - 1] ?? [];
  const others = scenarios.filter((name) => name !== "core" && index === 1);
  if (share.length > 0 || others.some((name) => !skips[name]))
    return selected.filter((spec) => share.includes(spec) || (index === 1 && skips[spec]));
  if (index > 1) {
    throw badInput(
      `shard is ${settings.shard}, and there are only ${toRun.length} specs to run. Use fewer shards.`,
    );
  }
  const reasons = new Set([...selected, ...others].map((name) => skips[name]));
  throw badInput(
    [
      "Every test chosen would be skipped. Choose others, or run known failures with --run-known-failures.",
      ...reasons,
    ].join("\n  - "),
  );
}

function secondProvider(
  source: string,
  settings: Settings,
  subject: Subject | undefined,
): Promise<ProviderSlot> {
  if (!subject || settings.provider === externalProvider) {
    throw badInput(
      `against is ${source}: it needs a provider that the rig runs to compare with. Give --provider, or use --baseline.`,
    );
  }
  return resolveSecondProvider(source, subject, settings);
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
