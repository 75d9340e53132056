import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { causedBy } from "../../engine/record/causes.ts";
import { silent } from "../../engine/run/progress.ts";
import { Coverage } from "../../engine/soak/coverage.ts";
import { readStepsFile } from "../../engine/steps/list/file.ts";
import { playSteps } from "../../engine/steps/list/play.ts";
import { CheckFailed, RigError } from "../../lib/errors.ts";
import { useFakeStack } from "./support/fake-stack.ts";

vi.mock("../../engine/steps/list/play.ts");

const stack = useFakeStack();
const stepsFilesIn = (out) => readdirSync(out).filter((name) => name.endsWith(".steps.yaml"));

/** Runs the soak on a provider that fails as `errorFor` says. The search ends after 12 cases. */
async function soak(errorFor, settings = {}, changes = {}) {
  const now = Date.now.bind(Date);
  // Between two cases, as a jump of the clock within one is an outage.
  const { calls: ended } = vi.spyOn(Coverage.prototype, "add").mock;
  vi.spyOn(Date, "now").mockImplementation(() => now() + (ended.length >= 12 ? 60_000 : 0));
  vi.mocked(playSteps).mockImplementation(async ({ activity }, { steps }, effects) => {
    activity.samples.push([0, 0, 1, 1, 1]);
    for (const step of steps) effects?.set(step, true);
    const error = errorFor(steps.map(({ kind }) => kind));
    if (error) throw error;
  });
  const result = await stack.run({ tests: "soak", seed: 1, soakMinutes: 1, ...settings }, changes);
  vi.restoreAllMocks();
  return result;
}

const failure = (cause) => causedBy(cause, new CheckFailed("It is wrong."));
const leaks = (kinds) => kinds.includes("deleteNodeClaim") && failure("never-released");

test("a pass says what it covered", async () => {
  const { exitCode, report, out } = await soak(() => undefined);

  expect([exitCode, report.tests.length, stepsFilesIn(out)]).toEqual([0, 1, []]);
  expect(report.tests[0].soak).toMatchObject({ cases: 12, passed: 12, failures: {} });
  expect(readFileSync(join(out, "summary.md"), "utf8")).toMatch(
    /The soak ran 12 case\(s\) of seed 1, .* \d+ of 24 kinds.*Not exercised: .*## Soak.*\| scalePods \| [1-9]/s,
  );
});

test("failures with one cause are one finding, which is shrunk to a file that a later run keeps", async () => {
  const out = stack.path("out");

  const { exitCode, report } = await soak(leaks, { out });

  const [search, finding, ...others] = report.tests;
  expect([exitCode, finding.cause, others]).toEqual([1, "never-released", []]);
  expect(search.soak.failures["never-released"]).toBeGreaterThan(1);
  expect(finding.shrunk).toMatchObject({ steps: 2, reproduced: 10, replays: 10, isComplete: true });
  const file = join(out, "never-released.steps.yaml");
  expect(readStepsFile(file)[0].steps[1].kind).toBe("deleteNodeClaim");
  expect(finding.reproduce).toContain(`--tests=${file}`);
  expect(readdirSync(join(out, "logs", "tests"))).toHaveLength(1);

  const replay = await stack.run({ tests: file, out });
  expect([replay.exitCode, replay.report.tests[0].cause]).toEqual([1, "never-released"]);
  await soak(leaks, { out, failFast: true });
  expect(stepsFilesIn(out)).toEqual(["never-released-2.steps.yaml", "never-released.steps.yaml"]);
});

test("a known bug is counted and not shrunk, and hides no other", async () => {
  const bug = { name: "leak", reason: "Known.", causes: ["never-released"] };
  const file = stack.write("expected.yaml", JSON.stringify({ bugs: [bug] }));
  const notices = [];
  const progress = { ...silent, notice: (text) => notices.push(text) };

  const { report, out } = await soak(
    (kinds) => leaks(kinds) || failure("mark-left"),
    { expect: file },
    { progress },
  );

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(["passed", "known-failure", "failed"]);
  expect(stepsFilesIn(out)).toEqual(["mark-left.steps.yaml"]);
  expect(notices).toContain("Shrinking 1 finding(s), for up to 5 min");
});

test("a shorter list that fails in another way is not accepted", async () => {
  const { report } = await soak((kinds) => leaks(kinds) || failure("mark-left"));

  expect(report.tests[1].shrunk.text).toContain("deleteNodeClaim");
});

test("a case that the rig fails is no finding against the provider", async () => {
  const { exitCode, report } = await soak((kinds) => leaks(kinds) && new RigError("It is stuck."));

  expect([exitCode, report.tests[1].shrunk.replays]).toEqual([3, 0]);
});
