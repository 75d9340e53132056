import { expect, test } from "vitest";
import { providerCheckout } from "./support/checkout.ts";
import { reportIn, useHome } from "./support/home.ts";

const home = useHome();

const kubernetesUrns = (resources) =>
  resources
    .map(({ urn }) => urn)
    .filter((urn) => urn.includes("$kubernetes:"))
    .sort();

test("plain pulumi previews, brings up and tests, changes nothing, and destroys", async () => {
  const out = home.path("out");
  const { path } = await providerCheckout(home.path("provider"));
  const settings = ["--tests=core", "--focus=should create a standard NodeClaim$", `--out=${out}`];
  await home.succeeds(["env", "--provider", path, ...settings]);

  const previewed = kubernetesUrns(JSON.parse(await home.pulumi("preview --json")).steps);
  expect(previewed.join()).toMatch(/nodeoverlays\.karpenter\.sh/);
  expect(previewed.join()).toMatch(/MachineDeployment/);
  home.expectNothingLeft();

  await home.pulumi("up --yes --skip-preview");
  const [report, pids] = [reportIn(out), home.pids()];
  expect(report).toMatchObject({ verdict: "pass", tests: [{ outcome: "passed" }] });
  const state = await home.pulumi("stack export");
  expect(kubernetesUrns(JSON.parse(state).deployment.resources)).toEqual(previewed);
  expect(state).not.toMatch(/PRIVATE KEY|LS0tLS1CRUdJTiBQUklWQVRF/);
  expect(home.read(home.folder().slots)).toContain('"shipped"');
  expect(state, "a chart's objects, which may hold a Secret").not.toContain("shipped");
  expect(home.processes().length).toBe(Object.keys(pids).length);

  await home.pulumi("up --yes --skip-preview --expect-no-changes");
  expect([reportIn(out), home.pids()]).toEqual([report, pids]);

  await home.pulumi("destroy --yes --skip-preview");
  home.expectNothingLeft();
});
