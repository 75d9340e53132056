import { appendFileSync, copyFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { contentHash } from "../../lib/hash.ts";
import { providerCheckout } from "../live/support/checkout.ts";
import { reportIn, useHome } from "../live/support/home.ts";

const home = useHome();
const out = home.path("out");
const expected = home.path("expected.yaml");
let provider, pids, earlier;

function rebuild(change) {
  copyFileSync(provider.binary, `${provider.binary}.new`);
  change(`${provider.binary}.new`);
  renameSync(`${provider.binary}.new`, provider.binary);
}

// Each test starts from the same stack, with its tests passed.
beforeEach(async () => {
  provider = await providerCheckout(home.path("provider"));
  writeFileSync(expected, "formatVersion: 1\n");
  const focus = "should create a standard NodeClaim$";
  home.configure({ provider: provider.path, tests: "core", focus, expect: expected, out });
  await home.succeeds(["up"]);
  [pids, earlier] = [home.pids(), reportIn(out)];
  expect(earlier.verdict).toBe("pass");
});

test("rig up and plain pulumi agree that nothing has changed, and keep the report", async () => {
  await home.pulumi("up --yes --skip-preview --expect-no-changes");
  const said = await home.succeeds(["up"]);

  expect(said).toMatch(/is up: \d+ unchanged.*\nNothing has changed/);
  expect([home.pids(), reportIn(out)]).toEqual([pids, earlier]);
});

test("after a rebuild, up restarts only the provider and tests it again", async () => {
  rebuild((path) => appendFileSync(path, "rebuilt"));

  await home.pulumi("up --yes --skip-preview");

  const after = home.pids();
  expect(Object.keys(after).filter((name) => after[name] !== pids[name])).toEqual(["provider"]);
  expect(reportIn(out).verdict).toBe("pass");
  expect(reportIn(out).subject.sha256).not.toBe(earlier.subject.sha256);
});

test.each([
  ["test", () => home.succeeds(["test"])],
  ["restart", () => home.succeeds(["restart"]).then(() => home.succeeds(["test"]))],
])(
  "after a rebuild, rig %s starts the new binary alone, and the next up keeps it",
  async (_, act) => {
    rebuild((path) => appendFileSync(path, "rebuilt"));
    const sha256 = contentHash(provider.binary);
    const runsIt = () => home.processes().some((line) => line.includes(sha256.slice(0, 12)));

    await act();

    const after = home.pids();
    expect(Object.keys(after).filter((name) => after[name] !== pids[name])).toEqual(["provider"]);
    expect([reportIn(out).subject.sha256, runsIt()]).toEqual([sha256, true]);
    await home.succeeds(["up"]);
    expect([reportIn(out).subject.sha256, runsIt()]).toEqual([sha256, true]);
  },
);

test("a rebuild that cannot start fails rig test, and up brings back the binary before it", async () => {
  const good = readFileSync(provider.binary);
  rebuild((path) => writeFileSync(path, "#!/bin/sh\necho no luck; exit 1\n"));

  const { exitCode, all } = await home.rig([
    "test",
    `--core-version=${earlier.subject.karpenterVersion}`,
  ]);

  expect(exitCode, all).toBe(1);
  expect(all).toContain("provider exited as it started: no luck");
  rebuild((path) => writeFileSync(path, good));
  await home.succeeds(["up"]);
  await home.succeeds(["test"]);
  expect(reportIn(out).subject.sha256).toBe(earlier.subject.sha256);
});

test("after an edit of the expectation file, up tests again and restarts nothing", async () => {
  appendFileSync(expected, "# Edited.\n");

  await home.succeeds(["up"]);

  expect(reportIn(out).startedAt).not.toBe(earlier.startedAt);
  expect(home.pids()).toEqual(pids);
});

test("a failed test fails the update, leaves the stack, and is run again by the next", async () => {
  const { exitCode, all } = await home.shell(
    "pulumi config set specTimeout 0.01; pulumi up --yes --skip-preview --non-interactive",
  );

  expect(exitCode).not.toBe(0);
  expect(all).toContain("Failed: core: NodeClaim StandaloneNodeClaim");
  expect(home.pids()).toEqual(pids);
  expect(await home.succeeds(["status"])).toMatch(/provider +running/);
  expect(await home.succeeds(["logs", "provider"])).toContain("launched nodeclaim");
  for (const attempt of [1, 2]) expect((await home.rig(["up"])).exitCode, `${attempt}`).toBe(1);
});

test("a plain up that fails before the tests leaves no earlier pass", async () => {
  rebuild((path) => writeFileSync(path, "#!/bin/sh\nexit 1\n"));

  const { exitCode } = await home.shell("pulumi up --yes --skip-preview --non-interactive");

  expect([exitCode === 0, reportIn(out)]).toEqual([false, undefined]);
});
