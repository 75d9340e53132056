import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { projectRoot } from "../../lib/paths.ts";
import type { Scenario, Settings } from "../../lib/settings/index.ts";
import type { FeatureName } from "../record/features.ts";
import { commandScenario } from "../record/record.ts";
import type { TestContext, TestInputs } from "../steps/context.ts";
import type { Job } from "./schedule.ts";

/** What a test needs of the stack. It is skipped, with the reason, on one that lacks any of it. */
export interface Needs {
  /** The oldest release of Karpenter core that has what it tests, such as v1.7.0. */
  core?: string;
  featureGates?: string[];
  runtime?: Settings["runtime"];
}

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
  needs?: Needs;
  /** The row of the reports' table of features for which it is evidence. */
  feature?: FeatureName;
  /** For a test in a file of the user's: when to give up on it. The default is 900. */
  timeoutSeconds?: number;
}

export interface TestDefinition extends Omit<TestOptions, "seconds"> {
  name: string;
  body: (context: TestContext) => Promise<void>;
  /** It may run beside other jobs, each on a stack of its own. Any other test runs alone. */
  job?: Job;
  /** The tests that its body has found to be needed. */
  learned?: TestDefinition[];
  /** Of an upgrade: the same steps with the earlier provider alone. They run if `body` fails. */
  control?: TestDefinition["body"];
  /** The engine runs the soak in its place. */
  isSearch?: true;
}

export interface Test extends TestDefinition {
  scenario: Scenario;
  /** Set for a scenario of the user's. */
  file?: string;
}

/** What a scenario file declares. The tests of `core` depend on the selection. */
export type Declaration = (
  selection: Pick<TestInputs, "core">,
  settings: Settings,
) => TestDefinition[];

/** Node loads a file once, so what it declared is kept for the next run. */
const declared = new Map<string, Declaration[]>();
let loading: Declaration[] | undefined;

/** Returns false if the engine is not loading a scenario, as when plain vitest is. */
export function collect(declaration: Declaration): boolean {
  return loading?.push(declaration) !== undefined;
}

export async function declaredIn(file: string): Promise<Declaration[]> {
  const known = declared.get(file);
  if (known) return known;
  const declarations = (loading = []);
  await import(pathToFileURL(file).href).finally(() => (loading = undefined));
  declared.set(file, declarations);
  return declarations;
}

/** The platform's tests go first, then those that need the host to themselves, then those that share it. */
function stageOf({ subject, job }: Test): number {
  return job ? 2 : subject === "platform" ? 0 : 1;
}

/** The tests of the selected scenarios. With any of the user's, they stay in the order given. */
export async function loadTests(
  selection: Pick<TestInputs, "core"> & { scenarios: Scenario[]; ownTests: Test[] },
  settings: Settings,
): Promise<Test[]> {
  const tests: Test[] = [];
  for (const scenario of selection.scenarios) {
    const own = selection.ownTests.filter((test) => test.scenario === scenario);
    const file = join(projectRoot, "tests", "e2e", `${scenario}.e2e.ts`);
    const definitions =
      own.length > 0 || scenario === commandScenario
        ? own
        : (await declaredIn(file)).flatMap((declare) => declare(selection, settings));
    for (const { job, ...definition } of definitions) {
      const isUrgent = scenario === "contract";
      tests.push({ ...definition, scenario, job: job && isUrgent ? { ...job, isUrgent } : job });
    }
  }
  return selection.ownTests.length > 0 ? tests : tests.toSorted((a, b) => stageOf(a) - stageOf(b));
}
