import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { badInput } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { rigCache } from "../paths.ts";
import type { Settings } from "../settings/index.ts";
import type { Subject } from "../stack/description.ts";
import { ensureCached } from "./cache.ts";
import { go, goEnv } from "./go.ts";
import { ensureProgram } from "./programs.ts";
import { coreCrds, moduleSource, snapshotOf } from "./upstream.ts";
import { modules } from "./versions.ts";

const firstWithRegressionSuite = "v1.5.0";

/** What each suite of core's that cannot run needs. Its specs would time out, and blame the provider. */
const unmetNeeds = new Map([["dra", "core's DRA driver for KWOK, and KWOK's instance types"]]);

/** A sentence if the suite cannot run on any stack of the rig's. */
export function suiteProblems(suite: string): string[] {
  const need = unmetNeeds.get(suite);
  if (!need) return [];
  return [
    `suite is "${suite}": it needs ${need}, which the stack lacks. Choose another, such as regression.`,
  ];
}

/** The release of core whose suite matches the provider, unless the user chose one. */
export function suiteVersion(settings: Settings, { karpenterVersion }: Subject): string {
  if (settings.coreVersion) return settings.coreVersion;
  if (!isRelease(karpenterVersion)) return modules.karpenter.version;
  return semver.lt(karpenterVersion, firstWithRegressionSuite)
    ? firstWithRegressionSuite
    : karpenterVersion;
}

/** A warning if the suite's release is only a guess. */
export function suiteWarnings(settings: Settings, { name, karpenterVersion }: Subject): string[] {
  if (settings.coreVersion || settings.coreDir || isRelease(karpenterVersion)) return [];
  return [
    `The suite is ${modules.karpenter.version}'s. If ${name} was built on another Karpenter release, give --core-version.`,
  ];
}

/** An image tells no version, and a replaced module may record no real one. */
function isRelease(version: string): boolean {
  return semver.satisfies(version, ">=0.1", { includePrerelease: true });
}

/** The folder of CRDs that goes with the suite. */
export async function suiteCrds(settings: Settings, subject: Subject): Promise<string> {
  if (!settings.coreDir) return coreCrds(suiteVersion(settings, subject));
  suitePackage(settings.coreDir, settings.suite);
  return snapshotOf(join(settings.coreDir, "pkg", "apis", "crds"));
}

/** Compiles core's suite, unmodified, unless the cache has it, and returns the test binary. */
export async function ensureSuite(
  settings: Settings,
  subject: Subject,
  signal?: AbortSignal,
): Promise<string> {
  const { suite, coreDir, programs } = settings;
  const compile = async (source: string, folder: string, isPinned = false): Promise<void> => {
    const flags = ["-vet=off", "-ldflags=-s -w", "-o", join(folder, suite)];
    const path = suitePackage(source, suite);
    // Our own module has the pinned release's packages compiled already.
    await (isPinned
      ? go(["test", "-c", ...flags, join(modules.karpenter.path, path)], { cancelSignal: signal })
      : go(["test", "-c", ...flags, path], { cwd: source, cancelSignal: signal }));
  };
  const cached = (...key: string[]): string =>
    join(
      rigCache(),
      "programs",
      `${suite}-suite-${sha256(JSON.stringify([key, goEnv])).slice(0, 16)}`,
    );

  if (coreDir) {
    // A checkout changes, so Go's own cache decides what to compile again.
    await compile(coreDir, cached(coreDir));
    return join(cached(coreDir), suite);
  }
  const version = suiteVersion(settings, subject);
  const isPinned = version === modules.karpenter.version;
  if (suite === "regression" && isPinned) {
    return programs["regression-suite"] ?? ensureProgram("regression-suite", signal);
  }
  const make = async (draft: string): Promise<void> =>
    compile(await moduleSource({ path: modules.karpenter.path, version }), draft, isPinned);
  await ensureCached(cached(version), make, signal);
  return join(cached(version), suite);
}

function suitePackage(source: string, suite: string): string {
  const suites = join(source, "test", "suites");
  if (!existsSync(suites)) {
    throw badInput(`coreDir: ${source} has no test/suites. Name a checkout of Karpenter core.`);
  }
  const names = readdirSync(suites).filter((name) => !unmetNeeds.has(name));
  if (!names.includes(suite)) {
    throw badInput(`suite is "${suite}", which ${suites} lacks. Choose from: ${names.join(", ")}.`);
  }
  return `./test/suites/${suite}`;
}
