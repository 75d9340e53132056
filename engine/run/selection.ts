import { randomInt } from "node:crypto";
import { allChecked, badInput } from "../../lib/errors.ts";
import {
  externalProvider,
  type Scenario,
  type Settings,
  shardOf,
  upgradeScenario,
} from "../../lib/settings/index.ts";
import { type ProviderSlot, resolveSecondProvider } from "../../lib/slots/provider.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { ensureSuite, suiteVersion } from "../../lib/toolchain/suite.ts";
import { type Bug, canonical, namesTest, parseTestName } from "../record/bugs.ts";
import { readExpectations } from "../record/expectation-file.ts";
import { readBaseline } from "../record/read-report.ts";
import { type RunRecord, testId } from "../record/record.ts";
import { describeSelection, type SelectionSummary } from "../record/report.ts";
import type { TestInputs } from "../steps/context.ts";
import { readSuiteDefaults } from "../steps/defaults.ts";
import { unmetNeed } from "../suite/applicability.ts";
import { selectSpecs } from "../suite/specs.ts";
import { matchesFocus, unusedFocusWarning } from "./focus.ts";
import { skipReason, type Skips } from "./needs.ts";
import type { Progress } from "./progress.ts";
import { readScenarios } from "./scenario-files.ts";
import { loadTests, type Test } from "./scenarios.ts";
import { shardsOf } from "./schedule.ts";

/** The tests that this machine is to run, with every file that they need, read once. */
export interface Selection extends TestInputs, Skips {
  scenarios: Scenario[];
  /** The tests of those that are not built in. */
  ownTests: Test[];
  bugs: Bug[];
  baseline?: RunRecord["earlier"];
  against?: ProviderSlot;
  summary: SelectionSummary;
  warnings: string[];
}

/** Checks the files that need no compiled suite, and returns those that are ready to use. */
export async function readTestFiles(
  settings: Settings,
): Promise<Pick<Selection, "defaults" | "baseline" | "scenarios" | "ownTests">> {
  const [scenarios, defaults, baseline] = await allChecked([
    () => readScenarios(settings),
    () => readSuiteDefaults(settings),
    () => (settings.baseline ? readBaseline(settings.baseline) : undefined),
    () => settings.expect && readExpectations(settings.expect),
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
  const against = await secondProvider("against", settings, subject);
  const upgradeFrom = settings.tests.includes(upgradeScenario)
    ? await secondProvider("upgradeFrom", settings, subject)
    : undefined;
  const suite = settings.tests.includes("core")
    ? await compiledSuite(settings, subject, progress, signal)
    : undefined;
  const { focus, skip } = settings;
  const { scenarios } = files;
  const others = focus || settings.expect ? await loadTests(files, settings) : [];
  // The names of learned tests are not known yet.
  const isFocusUsed = others.some((test) => focus && (test.learned ?? matchesFocus(test, focus)));
  const specs = suite ? await selectSpecs(suite, settings, isFocusUsed) : undefined;
  const bugs = settings.expect ? readExpectations(settings.expect, specs?.all) : [];
  const selected = specs?.selected ?? [];
  const skips: Skips = {
    skippedBugs: settings.runKnownFailures ? [] : bugs.filter(({ invariants }) => !invariants),
    unmetNeeds: new Map(),
  };
  for (const name of selected) {
    const reason = subject && unmetNeed(name, subject);
    if (reason) skips.unmetNeeds.set(testId({ scenario: "core", name }), reason);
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
  const warnings = [
    ...(upgradeFrom?.subject.warnings ?? []),
    ...(specs?.warnings ?? []),
    ...missingTests(bugs, others),
  ];
  if (focus && !specs && !isFocusUsed) warnings.push(unusedFocusWarning(focus));
  progress.notice(`Selected: ${describeSelection(summary)}`);
  for (const warning of warnings) progress.notice(`Warning: ${warning}`);
  const isFirstShard = (shardOf(settings)?.index ?? 1) === 1;
  return {
    ...files,
    against,
    upgradeFrom,
    scenarios: scenarios.filter((name) => name === "core" || isFirstShard),
    core: suite ? { suite, specs: mine } : undefined,
    ...skips,
    seed: settings.seed ?? randomInt(1, 2 ** 31),
    bugs,
    summary,
    warnings,
  };
}

/** A bug whose test has been renamed would never be seen to be fixed. */
function missingTests(bugs: Bug[], tests: Test[]): string[] {
  return bugs.flatMap(({ name, shownBy = [] }) =>
    shownBy.flatMap((listed) => {
      const { scenario } = parseTestName(canonical(listed));
      const own = tests.filter((test) => canonical(test.scenario) === scenario);
      return own.length === 0 || own.some((test) => test.learned ?? namesTest(listed, test))
        ? []
        : `The bug ${name} is shown by "${listed}", and there is no such test.`;
    }),
  );
}

/** This shard's specs. The first also takes the other scenarios, and reports the skips. */
function shareOf(
  selected: string[],
  scenarios: Scenario[],
  skips: Skips,
  settings: Settings,
): string[] {
  const { index, count } = shardOf(settings) ?? { index: 1, count: 1 };
  const ofSpec = (name: string): string | undefined =>
    skipReason({ scenario: "core", name }, skips);
  const ofScenario = (scenario: string): string | undefined =>
    skipReason({ scenario, name: "" }, skips);
  const toRun = selected.filter((spec) => !ofSpec(spec));
  const share = shardsOf(toRun, count, settings.suite)[index - 1] ?? [];
  const others = scenarios.filter((name) => name !== "core" && index === 1);
  if (share.length > 0 || others.some((name) => !ofScenario(name)))
    return selected.filter((spec) => share.includes(spec) || (index === 1 && ofSpec(spec)));
  if (index > 1) {
    throw badInput(
      `shard is ${settings.shard}, and there are only ${toRun.length} specs to run. Use fewer shards.`,
    );
  }
  const reasons = new Set([...selected.map(ofSpec), ...others.map(ofScenario)]);
  throw badInput(
    [
      "Every test chosen would be skipped. Choose others, or run known failures with --run-known-failures.",
      ...reasons,
    ].join("\n  - "),
  );
}

async function secondProvider(
  setting: "against" | "upgradeFrom",
  settings: Settings,
  subject: Subject | undefined,
): Promise<ProviderSlot | undefined> {
  if (!settings[setting]) return undefined;
  if (subject && settings.provider !== externalProvider)
    return resolveSecondProvider(setting, subject, settings);
  const [purpose, otherwise] = {
    against: ["to compare with", "use --baseline"],
    upgradeFrom: ["to upgrade to", "remove it"],
  }[setting];
  throw badInput(
    `${setting} is ${settings[setting]}: it needs a provider that the rig runs ${purpose}. Give --provider, or ${otherwise}.`,
  );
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
