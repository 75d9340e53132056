import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { projectRoot } from "../../lib/paths.ts";
import type { Scenario, Settings } from "../../lib/settings/index.ts";
import type { Job } from "./schedule.ts";
import type { Selection } from "./selection.ts";
import type { TestContext } from "./test-context.ts";

export interface TestOptions {
  /**
   * Who is at fault if a check fails. A test of the `platform` needs no provider, and one of the
   * `provider`, the default, is skipped without one.
   */
  subject?: "provider" | "platform";
  /** About how long it takes. A test that says so may run beside others, on a worker stack. */
  seconds?: number;
  /**
   * It provokes a bug that would leave more damage. If it fails, the provider is restarted and the
   * machines are removed at once, so the report has that one failure and the next test starts clean.
   */
  resetsOnFailure?: boolean;
}

export interface TestDefinition extends Omit<TestOptions, "seconds"> {
  name: string;
  body: (context: TestContext) => Promise<void>;
  /** It may run beside other jobs, each on a stack of its own. Any other test runs alone. */
  job?: Job;
  /** The tests that its body has found to be needed. */
  learned?: TestDefinition[];
}

export interface Test extends TestDefinition {
  scenario: Scenario;
}

/** What a scenario file declares. The tests of `core` depend on the selection. */
export type Declaration = (
  selection: Pick<Selection, "core">,
  settings: Settings,
) => TestDefinition[];

/** Node loads a file once, so what it declared is kept for the next run. */
const declared = new Map<Scenario, Declaration[]>();
let loading: Declaration[] | undefined;

/** Returns false if the engine is not loading a scenario, as when plain vitest is. */
export function collect(declaration: Declaration): boolean {
  return loading?.push(declaration) !== undefined;
}

/** The tests of the selected scenarios, in the order of their scenarios. */
export async function loadTests(
  selection: Pick<Selection, "scenarios" | "core">,
  settings: Settings,
): Promise<Test[]> {
  for (const scenario of selection.scenarios.filter((name) => !declared.has(name))) {
    const declarations = (loading = []);
    const file = join(projectRoot, "tests", "e2e", `${scenario}.e2e.ts`);
    await import(pathToFileURL(file).href).finally(() => (loading = undefined));
    declared.set(scenario, declarations);
  }
  return selection.scenarios.flatMap((scenario) =>
    (declared.get(scenario) ?? [])
      .flatMap((declaration) => declaration(selection, settings))
      .map((definition) => ({ ...definition, scenario })),
  );
}
