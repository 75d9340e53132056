import { beforeAll, expect, test } from "vitest";
import { buildMutants } from "../../scripts/build-mutants.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const atRest = "--focus=an upgrade disturbs";
let mutants;

beforeAll(async () => {
  mutants = await buildMutants(home.path());
});

const up = (mutant) =>
  home.ends(0, [
    "up",
    "--until=karpenter",
    ...mutants.flags,
    "--provider-arg=",
    `--provider-arg=--mutant=${mutant}`,
  ]);

test("a sound provider passes every upgrade, and the stack is as it was", async () => {
  await up("none");

  const { report } = await home.ends(0, ["test", "upgrade", "--upgrade-from=self-test"]);

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(Array(4).fill("passed"));
  expect([report.upgradeFrom.name, report.subject.name]).toEqual([
    "reference-provider",
    "mutant-provider",
  ]);
  expect(await home.succeeds(["up"])).toMatch(/is up: \d+ unchanged/);
});

test.each([
  ["drifts-older-nodes", "live-node-drifted"],
  ["collects-older-machines", "deleted-live-machine"],
])("the mutant %s is red, for the cause %s", async (mutant, cause) => {
  await up(mutant);

  const { report } = await home.ends(1, ["test", "upgrade", "--upgrade-from=self-test", atRest]);

  expect(report.tests[0]).toMatchObject({ outcome: "failed", cause });
});

test("an earlier provider that cannot start is no verdict on this one", async () => {
  await up("none");
  const earlier = home.write("earlier", "#!/bin/sh\necho 'error: too old'; exit 1\n", 0o755);

  const { report } = await home.ends(3, ["test", "upgrade", `--upgrade-from=${earlier}`, atRest]);

  expect(report.error).toMatch(/^No upgrade was tested.*earlier, did not start.*too old/);
});
