import { readFileSync } from "node:fs";
import { join } from "node:path";
import { closest } from "fastest-levenshtein";
import { badInput, messageOf } from "../../lib/errors.ts";
import { run } from "../../lib/host/exec.ts";
import { withScratch } from "../../lib/host/scratch.ts";
import type { Settings } from "../../lib/settings/index.ts";
import { missingQuickSpecs, quickSpecs } from "./spec-facts.ts";

/** The part of Ginkgo's JSON report that the rig reads. */
export interface GinkgoSpec {
  ContainerHierarchyTexts: string[] | null;
  LeafNodeType: string;
  LeafNodeText: string;
  State: string;
  Failure?: {
    Message: string;
    ForwardedPanic?: string;
    Location: { FileName: string; LineNumber: number };
    ProgressReport?: {
      CurrentStepText?: string;
      Goroutines?: {
        IsSpecGoroutine?: boolean;
        Stack: { Function: string; Filename: string; Line: number }[];
      }[];
    };
  };
}

export function readGinkgoReport(path: string): GinkgoSpec[] {
  const suites = JSON.parse(readFileSync(path, "utf8")) as { SpecReports: GinkgoSpec[] | null }[];
  return suites.flatMap(({ SpecReports }) => SpecReports ?? []);
}

/** A spec's full text, which is what `--focus` and `--skip` match. */
function specName({ ContainerHierarchyTexts, LeafNodeText }: GinkgoSpec): string {
  return [...(ContainerHierarchyTexts ?? []), LeafNodeText].join(" ");
}

/** A pattern for one spec alone. Ginkgo matches the suite's own title too, ahead of the spec's name. */
export function exactly(spec: string): string {
  return `^\\S+ ${spec.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}

/** Asks the suite itself which specs the settings select, so that patterns mean what they do upstream. */
export async function selectSpecs(
  suite: string,
  { specs, focus, skip, suite: suiteName }: Settings,
  mayBeNone = false,
): Promise<{ set: Settings["specs"]; all: string[]; selected: string[]; warnings: string[] }> {
  const matching = async (...filters: string[]): Promise<string[]> =>
    (await dryRun(suite, filters))
      .filter(({ LeafNodeType, State }) => LeafNodeType === "It" && State === "passed")
      .map(specName);
  const all = await matching();
  // A name that is pasted as it stands may hold parentheses, or be no valid pattern.
  const named = async (pattern: string): Promise<string[]> => {
    const literal = all.filter((name) => name.includes(pattern));
    const matched = await matching(`--ginkgo.focus=${pattern}`).catch((error: unknown) => {
      if (literal.length === 0 && !(mayBeNone && pattern === focus)) throw error;
      return literal;
    });
    return [...new Set([...matched, ...literal])];
  };
  const [focused, skipped = []] = await Promise.all(
    [focus, skip].map(async (pattern) => (pattern ? named(pattern) : undefined)),
  );
  const set = !focus && suiteName === "regression" ? specs : "all";
  const chosen =
    set === "quick" ? quickSpecs.filter((name) => all.includes(name)) : (focused ?? all).toSorted();
  const selected = chosen.filter((name) => !skipped.includes(name));
  if (selected.length === 0 && !mayBeNone) {
    throw badInput(
      `No spec of the ${all.length} in this suite matches ${JSON.stringify({ specs: set, focus, skip })}. ` +
        `Patterns are case-sensitive regular expressions on names such as "${closest(focus ?? "", all)}".`,
    );
  }
  const unselected =
    skipped.length > 0 && set === "quick"
      ? `it matches ${skipped.length} outside the quick set. Add --specs all to run the other ${all.length - skipped.length}`
      : "patterns are case-sensitive";
  const warnings = [
    ...(skip && selected.length === chosen.length
      ? [`--skip ${skip} leaves out no selected spec: ${unselected}.`]
      : []),
    ...(set === "quick"
      ? missingQuickSpecs(all).map((name) => `This suite lacks the quick spec "${name}".`)
      : []),
  ];
  return { set, all, selected, warnings };
}

function dryRun(suite: string, filters: string[]): Promise<GinkgoSpec[]> {
  return withScratch(async (cwd) => {
    const args = ["--ginkgo.dry-run", "--ginkgo.json-report=specs.json", ...filters];
    await run(suite, args, { cwd, env: { KUBECONFIG: "/dev/null" } }).catch((error: unknown) => {
      const complaint = /regexp: Compile.*/.exec(messageOf(error));
      throw complaint
        ? badInput(`focus and skip must be Go regular expressions: ${complaint[0]}`)
        : error;
    });
    return readGinkgoReport(join(cwd, "specs.json"));
  });
}
