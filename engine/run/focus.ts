import { matchesPattern } from "../../lib/pattern.ts";
import type { Test } from "./scenarios.ts";

type Named = Pick<Test, "scenario" | "name">;

/** As Ginkgo puts the suite's title before a spec's name, so the scenario may go before a test's. */
export function matchesFocus({ scenario, name }: Named, focus: string): boolean {
  if (name.includes(focus)) return true;
  const [, ignoresCase, source = ""] = /^(\(\?i\))?(.*)$/s.exec(focus) ?? [];
  let pattern: RegExp;
  try {
    pattern = new RegExp(source, ignoresCase && "i");
  } catch {
    // It may be meant for core's suite, whose patterns are Go's.
    return false;
  }
  const texts = focus.startsWith("^") ? [name, `${scenario} ${name}`] : [name];
  return texts.some((text) => matchesPattern(pattern, text));
}

/** These are many short tests, which nobody who names another test would wait for. */
const collections = ["contract", "races"];

/** Of each scenario, the tests that match. Where none does, any but a collection runs whole. Core's suite selects its own. */
export function focusedOn<T extends Named>(tests: T[], focus: string | undefined): T[] {
  if (!focus) return tests;
  const matching = tests.filter((test) => test.scenario !== "core" && matchesFocus(test, focus));
  const narrowed = new Set(matching.map(({ scenario }) => scenario));
  if (matching.length > 0 || tests.some(({ scenario }) => scenario === "core"))
    for (const scenario of collections) narrowed.add(scenario);
  return tests.filter((test) => matching.includes(test) || !narrowed.has(test.scenario));
}

export function unusedFocusWarning(focus: string): string {
  return `--focus ${focus} matches no test, so all of them run. It is a case-sensitive regular expression.`;
}
