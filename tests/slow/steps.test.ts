import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { projectRoot } from "../../lib/paths.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();

beforeEach(() => home.ensureUp());

test("the reference provider passes every kind of step, and the examples", async () => {
  const folders = [join(import.meta.dirname, "steps"), join(projectRoot, "examples", "steps")];

  const { report } = await home.ends(0, ["test", ...folders]);

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(Array(12).fill("passed"));
  // These refuse a second write of a launch, which the reference provider does not make.
  const unhit = ["failed-launch.steps.yaml", expect.stringMatching(/^Step \d, "refuseWrites:/)];
  expect(
    report.tests.flatMap(({ scenario, vacuous }) => (vacuous ? [[scenario, vacuous]] : [])),
  ).toEqual([unhit, unhit]);
});

test("a wait that does not come true fails its step, and a step with nothing to act on is no real pass", async () => {
  const file = home.write(
    "weak.steps.yaml",
    `steps: [{ waitFor: { state: scaledDown, seconds: 1 } }]\n---\nsteps: [deleteNodePool, deleteNodePool]`,
  );

  const { report } = await home.ends(1, ["test", file, "--parallel=1"]);

  expect(report.tests).toMatchObject([
    {
      outcome: "failed",
      reason: expect.stringMatching(/Last seen: 0 NodeClaims.*\nThat was in step 1/),
    },
    { outcome: "passed", vacuous: 'Step 2, "deleteNodePool", found nothing to act on.' },
  ]);
});
