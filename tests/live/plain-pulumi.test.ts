import { appendFileSync, copyFileSync, renameSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { providerCheckout } from "./support/checkout.ts";
import { reportIn, useHome } from "./support/home.ts";

// One stack's life, in order.
const home = useHome();
const out = home.path("out");
let provider;
let previewed;

async function pulumi(command) {
  const { exitCode, all, stdout } = await home.shell(`pulumi ${command} --non-interactive`);
  expect(exitCode, all).toBe(0);
  return stdout;
}

function pids() {
  const daemons = new Daemons(home.folder());
  return Object.fromEntries(daemons.names().map((name) => [name, daemons.running(name)?.pid]));
}

const kubernetesUrns = (resources) =>
  resources
    .map(({ urn }) => urn)
    .filter((urn) => urn.includes("$kubernetes:"))
    .sort();

beforeAll(async () => {
  provider = await providerCheckout(home.path("provider"));
  const settings = ["--tests=core", "--focus=should create a standard NodeClaim$", `--out=${out}`];
  await home.succeeds(["env", "--provider", provider.path, ...settings]);
});

test("a preview of an empty stack starts nothing", async () => {
  previewed = kubernetesUrns(JSON.parse(await pulumi("preview --json")).steps);

  expect(previewed.join()).toMatch(/nodeoverlays\.karpenter\.sh/);
  expect(previewed.join()).toMatch(/MachineDeployment/);
  home.expectNothingLeft();
});

test("up passes, and makes the very objects that the preview listed", async () => {
  await pulumi("up --yes --skip-preview");

  expect(reportIn(out)).toMatchObject({ verdict: "pass", tests: [{ outcome: "passed" }] });
  const state = await pulumi("stack export");
  expect(kubernetesUrns(JSON.parse(state).deployment.resources)).toEqual(previewed);
  expect(state).not.toMatch(/PRIVATE KEY|LS0tLS1CRUdJTiBQUklWQVRF/);
  expect(home.processes().length).toBe(Object.keys(pids()).length);
});

test("a second up changes nothing", async () => {
  const [before, { startedAt }] = [pids(), reportIn(out)];

  await pulumi("up --yes --skip-preview --expect-no-changes");

  expect(pids()).toEqual(before);
  expect(reportIn(out).startedAt).toBe(startedAt);
});

test("after a rebuild, up restarts only the provider and tests it again", async () => {
  const [before, earlier] = [pids(), reportIn(out)];
  copyFileSync(provider.binary, `${provider.binary}.new`);
  appendFileSync(`${provider.binary}.new`, "rebuilt");
  renameSync(`${provider.binary}.new`, provider.binary);

  await pulumi("up --yes --skip-preview");

  const after = pids();
  expect(Object.keys(after).filter((name) => after[name] !== before[name])).toEqual(["provider"]);
  expect(reportIn(out).verdict).toBe("pass");
  expect(reportIn(out).subject.sha256).not.toBe(earlier.subject.sha256);
});

test("a failed test fails the update and leaves the stack to inspect", async () => {
  const before = pids();

  const { exitCode, all } = await home.shell(
    "pulumi config set specTimeout 0.01; pulumi up --yes --skip-preview --non-interactive",
  );

  expect(exitCode).not.toBe(0);
  expect(all).toContain("Failed: core: NodeClaim StandaloneNodeClaim");
  expect(pids()).toEqual(before);
  expect(await home.succeeds(["status"])).toMatch(/provider +running/);
  expect(await home.succeeds(["logs", "provider"])).toContain("launched nodeclaim");
});

test("destroy leaves no process and no folder", async () => {
  await pulumi("destroy --yes --skip-preview");

  home.expectNothingLeft();
});
