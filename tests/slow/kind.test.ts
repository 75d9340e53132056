import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { shellQuote } from "../../lib/host/exec.ts";
import { kindClusterName, nodeContainer } from "../../lib/host/kind-clusters.ts";
import { ensureProgram } from "../../lib/toolchain/programs.ts";
import { edit } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const nodeImage = process.env.RIG_TEST_NODE_IMAGE;
const works = (file, ...args) => !execaSync(file, args, { reject: false }).failed;
const docker = (...args) => execaSync("docker", args).stdout.split("\n").filter(Boolean);

const home = useHome();
const stack = "--stack=kind";
const clusters = ["management", "workload"].map((role) =>
  kindClusterName(home.folder("kind"), role),
);

async function whatIsMissing() {
  if (!works("docker", "version")) return "no Docker engine answers";
  const { all } = await home.rig(["env", stack]);
  return (
    all.includes("could not be downloaded") && "Pulumi's command and Docker plugins are absent"
  );
}

const missing = await whatIsMissing();
if (missing) {
  process.stderr.write(`The kind runtime's live tests are SKIPPED: ${missing}.\n`);
  // No hook runs in a file whose tests are all skipped.
  await home.remove();
}

function leftInDocker() {
  const names = [
    ...docker("ps", "--all", "--format={{.Names}}"),
    ...docker("images", "--format={{.Repository}}"),
  ];
  return names.filter((name) => clusters.some((cluster) => name.includes(cluster)));
}

describe.skipIf(missing)("on kind", { timeout: 1_800_000 }, () => {
  const flags = [stack, ...(nodeImage ? [`--node-image=${nodeImage}`] : []), "--nodes=3"];

  test("up passes, a second changes nothing, and destroy leaves no container", async () => {
    const focus = "--focus=should create a standard NodeClaim$|NodePool Drift Labels";
    const { report } = await home.ends(0, ["up", ...flags, "--until=tests", focus]);
    expect(report.tests.map(({ outcome }) => outcome)).toEqual(Array(5).fill("passed"));
    expect(leftInDocker()).toEqual(expect.arrayContaining(clusters.map(nodeContainer)));

    const again = await home.succeeds(["up", stack]);
    expect(again).toMatch(/is up: \d+ unchanged/);

    await home.succeeds(["destroy", stack]);
    expect(leftInDocker()).toEqual([]);
    home.expectNothingLeft();
  });

  test("the provider can be killed, proxied and replaced, and a crash costs no new clusters", async () => {
    await home.ends(0, [
      "up",
      ...flags,
      "--until=karpenter",
      "--focus=",
      "--provider-env=A=correct-horse",
    ]);
    const crashing = home.write(
      "crashing.test.ts",
      `import { Claims, test, waitFor } from "karpenter-capi-rig/testing";
      import { execFileSync } from "node:child_process";
      test("a launch survives a crash", async (context) => {
        const { hits } = await context.faults.provider.restartAfter(({ verb, resource }) => verb === "patch" && resource === "machines");
        await (await Claims.of(context)).launch("first");
        if (hits.length === 0) throw new Error("The proxy saw no write.");
      });
      test("the provider exits", async ({ signal }) => {
        execFileSync("docker", ["exec", "${nodeContainer(clusters[1])}", "pkill", "-KILL", "--exact", "provider"]);
        await waitFor("the rig to notice", () => "it has not", { seconds: 60, signal });
      });`,
    );
    const more = ["upgrade", "--upgrade-from=self-test", "--focus=deletion that is under way"];

    const { report } = await home.ends(1, ["test", crashing, ...more, stack]);

    expect(report.tests.map(({ outcome, cause, stack }) => [outcome, cause, stack])).toEqual([
      ["passed", undefined, "kind"],
      ["failed", "exited", "kind"],
      ["passed", undefined, "kind"],
    ]);
    const deletion = report.record.tests[2].writes.find(
      ({ kind, deleted }) => kind === "NodeClaim" && deleted,
    );
    expect(deletion.actor).toBe("test");
    expect(await home.succeeds(["up", stack])).toMatch(/is up: \d+ unchanged/);
  });

  test("instance-config passes on a real kubeadm cluster, and removes it", async () => {
    await home.ends(0, ["up", ...flags, "--until=platform"]);

    const { report } = await home.ends(0, ["test", "instance-config", stack]);

    expect(report.tests.map(({ outcome }) => outcome)).toEqual(["passed", "passed"]);
    const ofKubeadm = `--filter=name=${kindClusterName(home.folder("kind"), "kubeadm")}`;
    expect(docker("ps", "--all", "--quiet", ofKubeadm)).toEqual([]);
  });

  test("instance-config goes red on nodes that keep the old layout", async () => {
    const kind = home.write(
      "kind",
      `#!/bin/sh\nsed -i 's/NodeLocalCRISocket: true/NodeLocalCRISocket: false/' kind.yaml\nexec ${shellQuote(await ensureProgram("kind"))} "$@"\n`,
      0o755,
    );
    await home.ends(0, ["up", ...flags, "--until=platform"]);
    const { description } = home.folder("kind");
    edit(description, '"programs": {}', `"programs": ${JSON.stringify({ kind })}`);

    const { report } = await home.ends(3, ["test", "instance-config", stack, "--fail-fast"]);

    expect(report.tests[0].reason).toMatch(/control-plane after init and join has .*"annotation"/);
  });

  test("destroy succeeds after both clusters were deleted by hand", async () => {
    await home.ends(0, ["up", ...flags, "--until=platform"]);
    docker("rm", "--force", "--volumes", ...clusters.map(nodeContainer));

    await home.succeeds(["destroy", stack]);

    expect(leftInDocker()).toEqual([]);
    home.expectNothingLeft();
  });
});
