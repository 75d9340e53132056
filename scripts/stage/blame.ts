import semver from "semver";
import { messageOf } from "../../lib/errors.ts";
import type { TestResult } from "../../lib/results.ts";
import { providerSources, type RawSettings, type Settings } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { Helpers } from "../../lib/stack/helpers.ts";
import { suiteVersion } from "../../lib/toolchain/suite.ts";
import { modules } from "../../lib/toolchain/versions.ts";
import { type Run, runTests } from "./run-tests.ts";

type Finding = Pick<TestResult, "blame" | "blameReason">;

/** What a failure's rerun on the reference provider allows one to say. */
export function conclude(
  failure: TestResult,
  control: TestResult | undefined,
  settings: Settings,
  subject: Subject,
): Finding {
  const isCore = failure.scenario === "core";
  const suite = settings.coreDir ?? suiteVersion(settings, subject);
  const pinned = modules.karpenter.version;
  const unknown = (blameReason: string): Finding => ({ blame: "unknown", blameReason });
  if (control?.outcome === "failed") {
    if (isCore && suite !== pinned) {
      return unknown(
        `It fails on the reference provider too, which is built on ${pinned} and not on the suite's ${suite}.`,
      );
    }
    return {
      blame: "rig",
      blameReason: "It fails on the reference provider, which should pass it.",
    };
  }
  if (control?.outcome !== "passed")
    return unknown("It could not be run on the reference provider.");
  const passes = "It passes on the reference provider";
  const own = subject.karpenterVersion;
  if (!isCore) return { blame: "provider", blameReason: `${passes}.` };
  if (!semver.valid(suite) || !semver.valid(own)) {
    return unknown(
      `${passes}, so the rig is sound. Whether the suite (${suite}) is newer than the provider's core (${own}) is not known.`,
    );
  }
  return semver.gt(suite, own)
    ? {
        blame: "core-version",
        blameReason: `${passes}, and the suite (${suite}) is newer than the provider's core (${own}).`,
      }
    : {
        blame: "provider",
        blameReason: `${passes}, and the suite is no newer than the provider's core.`,
      };
}

/** The same world, with the reference provider in the slot. */
function controlSettings(settings: Settings, subject: Subject): RawSettings {
  const providers = [
    ...providerSources,
    "providerArgs",
    "featureGates",
    "defaultNodeclass",
    "defaultNodepool",
  ];
  const kept = Object.entries(settings).filter(([name]) => !providers.includes(name));
  const coreVersion = settings.coreDir ? undefined : suiteVersion(settings, subject);
  return { ...Object.fromEntries(kept), coreVersion, repeat: 1 };
}

/** Reruns each new failure on the reference provider, and says whose fault it is. */
export async function withBlame(
  tests: TestResult[],
  subject: Subject,
  run: Run,
): Promise<TestResult[]> {
  const { settings } = run.description;
  const failures = tests.filter(({ outcome, blame }) => outcome === "failed" && !blame);
  if (failures.length === 0) return tests;
  // A self-test with nothing of the user's in the slot was its own control.
  const isOwnControl =
    subject.selfTest &&
    [settings.providerArgs, Object.keys(settings.featureGates)].flat().length === 0 &&
    !(settings.defaultNodeclass ?? settings.defaultNodepool);
  let trouble = "";
  const reruns = isOwnControl
    ? failures
    : await rerun(failures, subject, run).catch((error: unknown) => {
        trouble = ` ${messageOf(error)}`;
        return [];
      });
  return tests.map((test) => {
    if (!failures.includes(test)) return test;
    const control = reruns.find(({ name }) => name === test.name);
    const { blame, blameReason } = conclude(test, control, settings, subject);
    return { ...test, blame, blameReason: `${blameReason}${trouble}` };
  });
}

async function rerun(failures: TestResult[], subject: Subject, run: Run): Promise<TestResult[]> {
  const { description, plan, signal } = run;
  console.log(`Rerunning ${failures.length} failed test(s) on the reference provider`);
  const helpers = new Helpers(description);
  try {
    const control = await helpers.start(
      "control",
      controlSettings(description.settings, subject),
      signal,
    );
    const specs =
      plan.core?.specs.filter((spec) => failures.some(({ name }) => name === spec)) ?? [];
    const { tests } = await runTests({
      description: control,
      scenarios: [...new Set(failures.map(({ scenario }) => scenario))],
      plan: {
        ...plan,
        core: plan.core && { ...plan.core, specs },
        failFastExcept: undefined,
        parallel: Math.min(plan.parallel, Math.max(1, specs.length)),
        evidence: `${plan.evidence}/control`,
      },
      signal,
    });
    return tests;
  } finally {
    await helpers.stopAll();
  }
}
