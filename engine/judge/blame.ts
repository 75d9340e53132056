import semver from "semver";
import { messageOf } from "../../lib/errors.ts";
import { providerSources, type Settings } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { suiteVersion } from "../../lib/toolchain/suite.ts";
import { modules } from "../../lib/toolchain/versions.ts";
import { evidenceFolder, type TestResult } from "../results.ts";
import { silent } from "../run/progress.ts";
import { runTests, type TestRun } from "../run/runner.ts";
import type { Test } from "../run/scenarios.ts";
import { Workers } from "../run/workers.ts";

type ControlRun = TestRun & { workers: Workers };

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

/** The same settings, with the reference provider in the slot. */
function controlSettings(settings: Settings, subject: Subject): Settings {
  const providers = [...providerSources, "defaultNodeclass", "defaultNodepool"];
  return {
    ...settings,
    ...Object.fromEntries(providers.map((name) => [name, undefined])),
    providerArgs: [],
    featureGates: {},
    coreVersion: settings.coreDir ? undefined : suiteVersion(settings, subject),
    repeat: 1,
  };
}

/** Reruns each new failure on the reference provider, and says whose fault it is. */
export async function withBlame(
  results: TestResult[],
  tests: Test[],
  run: ControlRun,
): Promise<TestResult[]> {
  const { settings, subject } = run.stack;
  const failures = results.filter(
    ({ outcome, fault }) => outcome === "failed" && fault === "provider",
  );
  if (failures.length === 0 || !subject) return results;
  // A self-test with nothing of the user's in the slot was its own control.
  const isOwnControl =
    subject.selfTest &&
    [settings.providerArgs, Object.keys(settings.featureGates)].flat().length === 0 &&
    !(settings.defaultNodeclass ?? settings.defaultNodepool);
  const failed = tests.filter(({ name }) => failures.some((each) => each.name === name));
  let trouble = "";
  const reruns = isOwnControl
    ? failures
    : await rerun(failed, subject, run).catch((error: unknown) => {
        trouble = ` ${messageOf(error)}`;
        return [];
      });
  return results.map((test) => {
    if (!failures.includes(test)) return test;
    const control = reruns.find(({ name }) => name === test.name);
    const { blame, blameReason } = conclude(test, control, settings, subject);
    const fault = blame === "rig" ? "rig" : test.fault;
    return { ...test, fault, blame, blameReason: `${blameReason}${trouble}` };
  });
}

async function rerun(tests: Test[], subject: Subject, run: ControlRun): Promise<TestResult[]> {
  const { stack, selection, workers, signal, progress } = run;
  progress.notice(`Rerunning ${tests.length} failed test(s) on the reference provider`);
  const control = await workers.startControl(controlSettings(stack.settings, subject), signal);
  const ofControl = new Workers(control, workers.factory);
  const findings = await runTests(tests, {
    stack: control,
    selection: { ...selection, defaults: {} },
    workers: ofControl,
    evidence: { root: stack.folder, path: `${evidenceFolder}/control` },
    signal,
    progress: silent,
  }).finally(() => ofControl.stopAll());
  return findings.tests;
}
