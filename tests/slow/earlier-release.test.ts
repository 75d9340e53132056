import { rmSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { filesBelow } from "../../lib/host/files.ts";
import { defaultShapes } from "../../lib/settings/shape.ts";
import { programPath } from "../../lib/toolchain/programs.ts";
import { firstRelease as release, unpackRelease } from "../../scripts/releases.ts";
import { sampleSuite } from "../live/support/fixtures.ts";
import { outcomesOf, reportIn, useHome } from "../live/support/home.ts";

const home = useHome();
let oldRig;

async function old(expectedExitCode, ...args) {
  const { exitCode, all } = await home.exec(process.execPath, [oldRig, ...args]);
  expect(exitCode, all).toBe(expectedExitCode);
}

/** A cluster that was made anew would have other UIDs. */
async function uids() {
  const listed = await Promise.all([
    new Client(home.folder().kubeconfig("management")).list(kinds.machineDeployment),
    new Client(home.folder().kubeconfig("workload")).list({ apiVersion: "v1", kind: "Namespace" }),
  ]);
  for (const objects of listed) expect(objects).not.toEqual([]);
  return Object.fromEntries(
    listed.flat().map(({ metadata }) => [`${metadata.namespace}/${metadata.name}`, metadata.uid]),
  );
}

function etcd() {
  const pid = home.pids()["workload-etcd"];
  const line = home.processes().find((each) => Number.parseInt(each) === pid);
  return { pid, program: line.trim().split(/\s+/)[1] };
}

beforeAll(async () => {
  oldRig = await unpackRelease(release, home.path("."));
});

test(`a stack, a report and an expectation file of ${release} still work`, async () => {
  const out = home.path("out");
  const samples = ["test", "core", ...sampleSuite, "--skip=waits"];
  await old(0, "up", "--tests=core", ...sampleSuite, "--focus=passes", `--out=${out}`);
  await old(1, ...samples, "--focus=", "--out=failed");
  await old(0, "expect", "failed", "expected.yaml");

  const [oldUids, oldEtcd, { startedAt }] = [await uids(), etcd(), reportIn(out)];
  // That release kept no record of what it wrote, so its reports count as the user's.
  const refused = await home.rig(["up", "--focus=passes|skips"]);
  expect(refused.exitCode, refused.all).toBe(2);
  expect(reportIn(out).startedAt).toBe(startedAt);
  rmSync(out, { recursive: true });
  await home.succeeds(["up", "--focus=passes|skips"]);
  expect(reportIn(out)).toMatchObject({ verdict: "pass", tests: { length: 2 } });
  expect(reportIn(out).startedAt).not.toBe(startedAt);
  // The default catalogue has gained a shape, and neighbours.
  const added = [
    "default/c04-x-two",
    "default/0-neighbour",
    ...defaultShapes.slice(0, 2).map(({ name }) => `a-neighbour/${name}`),
  ];
  expect(await uids()).toEqual({
    ...oldUids,
    ...Object.fromEntries(added.map((name) => [name, expect.any(String)])),
  });
  // That release has other Go pins, and so other programs.
  expect(etcd().program).toBe(programPath("etcd"));
  expect(etcd().pid).not.toBe(oldEtcd.pid);
  expect(filesBelow(out).filter((file) => file.includes(".rig."))).toEqual([]);

  const stored = [
    "--focus=",
    "--expect=expected.yaml",
    "--baseline=failed",
    "--run-known-failures",
  ];
  const { report } = await home.ends(0, [...samples, ...stored]);
  expect(report.tests[0]).toMatchObject({ outcome: "known-failure", change: "still-failing" });
  const merged = await home.ends(1, ["merge", "failed"]);
  expect(outcomesOf(merged.report)).toEqual(outcomesOf(reportIn(home.path("failed"))));
  expect(await home.succeeds(["expect", "failed"])).toContain("Sample fails");

  await home.succeeds(["destroy"]);
  home.expectNothingLeft();
});

test(`a saved preview of ${release} is compared with a new one`, async () => {
  await old(0, "preview", "--stack=previewed", "--save=before.json");
  await home.succeeds(["preview", "--stack=previewed", "--save=after.json"]);

  const diff = await home.succeeds(["diff", "before.json", "after.json"]);

  expect(diff).toMatch(/^\d+ added, \d+ changed, 2 removed, 1\d\d unchanged/);
  // The hollow host serves every namespace now, so it has a ClusterRole.
  for (const kind of ["Role", "RoleBinding"])
    expect(diff).toContain(`**removed:** Kubemark \\> ${kind} default/hollow-host`);
  expect(diff).toContain("**added:** Description \\> File description-slots");
});
