// How a scenario file declares its tests, to the engine or to plain vitest.
import { z } from "zod";
import { badInput } from "../../lib/errors.ts";
import { explain } from "../../lib/settings/explain.ts";
import { featureNames } from "../record/features.ts";
import type { TestContext } from "../steps/context.ts";
import { collect, type Declaration, type TestDefinition, type TestOptions } from "./scenarios.ts";
import { jobOf } from "./schedule.ts";
import { searchTest } from "./steps-test.ts";
import { registerSpecs, registerTest } from "./vitest.ts";

type Body = TestDefinition["body"];
type Written = TestOptions & { name: string; body: Body };

const seconds = z
  .number()
  .positive()
  .max(24 * 3600)
  .optional();
const needsSchema = z.strictObject({
  core: z
    .string()
    .regex(/^v?\d+\.\d+/, "name a release, such as v1.7.0")
    .optional(),
  featureGates: z.array(z.string()).optional(),
  runtime: z.enum(["process", "kind"]).optional(),
});
// A scenario is run without a check of its types.
const writtenSchema = z.strictObject({
  name: z.string("give a name first").min(1, "give a name"),
  body: z.custom<Body>((body) => typeof body === "function", "give a function after the name"),
  subject: z.enum(["provider", "platform"]).optional(),
  seconds,
  timeoutSeconds: seconds,
  resetsOnFailure: z.boolean().optional(),
  feature: z.enum(featureNames).optional(),
  needs: needsSchema.optional(),
}) satisfies z.ZodType<Written>;

function define(written: Written): TestDefinition {
  const { error } = writtenSchema.safeParse(written, { reportInput: true });
  const keysAt = (path: string): string[] =>
    Object.keys((path ? needsSchema : writtenSchema).shape);
  if (error) throw badInput(explain(error, written, keysAt).join(" "));
  const { seconds, ...rest } = written;
  return { ...rest, job: seconds ? { seconds } : undefined };
}

/** A test that starts on empty clusters, is watched throughout, and is cleaned up after. */
export function test(name: string, body: Body, options: TestOptions = {}): void {
  const definition = define({ name, body, ...options });
  if (!collect(() => [definition])) registerTest(definition);
}

/** A test that runs before all others, once, and returns further tests. Plain vitest runs it alone. */
export function testsLearnedBy(
  name: string,
  body: (context: TestContext) => Promise<Written[]>,
): void {
  const learner = (): TestDefinition => {
    const learned: TestDefinition[] = [];
    const learn: Body = async (context) =>
      void learned.splice(0, Infinity, ...(await body(context)).map(define));
    return { name, body: learn, learned };
  };
  if (!collect(() => [learner()])) registerTest(learner());
}

/** A test for each selected spec of core's suite. These run side by side, on worker stacks. */
export async function testEachSpec(
  body: (context: TestContext, spec: string) => Promise<void>,
): Promise<void> {
  const declaration: Declaration = ({ core }, { suite }) =>
    (core?.specs ?? []).map((name) => ({
      name,
      body: (context) => body(context, name),
      job: jobOf(name, suite),
    }));
  if (!collect(declaration)) await registerSpecs(declaration);
}

/** The soak: random lists of steps, for as long as `--soak-minutes` says. */
export function testRandomSteps(name: string): void {
  if (!collect(() => [searchTest(name)])) registerTest(searchTest(name));
}

/** Installs the provider under test, or that of `--upgrade-from`. */
export type Install = (provider: "earlier" | "own") => Promise<void>;

/** A test that replaces the provider. If it fails, its control tells whether the earlier one does so alone. */
export function testUpgrade(
  name: string,
  seconds: number,
  steps: (context: TestContext, install: Install) => Promise<void>,
): void {
  const bodyOf =
    (isControl: boolean): Body =>
    (context) => {
      const earlier = context.selection.upgradeFrom ?? context.skip("It needs --upgrade-from.");
      return steps(context, (provider) =>
        context.faults.provider.replaceWith(
          isControl || provider === "earlier" ? earlier : undefined,
        ),
      );
    };
  const definition = {
    ...define({ name, body: bodyOf(false), seconds, resetsOnFailure: true }),
    control: bodyOf(true),
  };
  if (!collect(() => [definition])) registerTest(definition);
}
