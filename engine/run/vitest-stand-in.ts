// What a scenario gets for "vitest" under the rig. Whatever needs vitest's own runner is refused by name.
import { chai, expect } from "vitest";
import { badInput } from "../../lib/errors.ts";

export * from "vitest";

function refuse(name: string, remedy: string): never {
  throw badInput(`Vitest's \`${name}\` does not work under the rig. ${remedy}`);
}

/** It can be imported, but not used. */
function refused(name: string, remedy: string): unknown {
  return new Proxy(() => undefined, {
    apply: () => refuse(name, remedy),
    get: (_, key) => (typeof key === "string" ? refuse(`${name}.${key}`, remedy) : undefined),
  });
}

const declare =
  'Declare each test at the top level, with `test` from "karpenter-capi-rig/testing".';
const inTest = "Do that work in the test, with `try` and `finally`.";
const noMocks = "Use `waitFor` to wait, and plain functions in place of mocks.";

export const test = refused("test", declare);
export const it = refused("it", declare);
export const describe = refused("describe", declare);
export const suite = refused("suite", declare);
export const bench = refused("bench", declare);
export const beforeAll = refused("beforeAll", inTest);
export const beforeEach = refused("beforeEach", inTest);
export const afterAll = refused("afterAll", inTest);
export const afterEach = refused("afterEach", inTest);
export const aroundAll = refused("aroundAll", inTest);
export const aroundEach = refused("aroundEach", inTest);
export const onTestFailed = refused("onTestFailed", inTest);
export const onTestFinished = refused("onTestFinished", inTest);
export const vi = refused("vi", noMocks);
export const vitest = refused("vitest", noMocks);
export const inject = refused("inject", "Read an environment variable.");
export const createExpect = refused("createExpect", "Use `expect`.");

const count = "Count in a variable, and `expect` that.";
const remediesOfExpect = {
  soft: "Use `expect`.",
  poll: "Use `waitFor`.",
  assertions: count,
  hasAssertions: count,
};
const snapshotMatchers = [
  "matchSnapshot",
  "toMatchSnapshot",
  "toMatchFileSnapshot",
  "toMatchInlineSnapshot",
  "toThrowErrorMatchingSnapshot",
  "toThrowErrorMatchingInlineSnapshot",
];

export function isUnderVitest(): boolean {
  return "__vitest_worker__" in globalThis;
}

/** Changes `expect` itself, so that it does not matter where a scenario takes it from. */
export function refuseWhatNeedsVitest(): void {
  if (isUnderVitest()) return;
  for (const [name, remedy] of Object.entries(remediesOfExpect))
    Object.assign(expect, { [name]: () => refuse(`expect.${name}`, remedy) });
  for (const name of snapshotMatchers)
    chai.Assertion.addMethod(name, () => refuse(name, "Use `toEqual` or `toThrow`."));
}
