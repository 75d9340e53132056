import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { afterEach, expect, test } from "vitest";
import { programPath } from "../../lib/toolchain/programs.ts";
import { providerCheckout } from "../live/support/checkout.ts";
import { edit, patiently, sampleSuite } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
afterEach(() => home.expectNothingLeft());

test("a CRD that the API server refuses is the provider's fault", async () => {
  const { path, nodePoolCrd } = await providerCheckout(home.path("invalid"));
  edit(nodePoolCrd, "scope: Cluster", "scope: Everywhere");

  const { all } = await home.ends(1, ["run", "--provider", path]);

  expect(all).toMatch(/nodepools\.karpenter\.sh\S* is invalid.*spec\.scope/s);
});

test("a run that cannot write its reports says so, and destroys its stack", async () => {
  const gate = mkdtempSync(home.path("gate-"));
  const args = ["run", "--tests=core", ...sampleSuite, "--focus=waits", "--out=lost"];
  const running = home.rig(args, { env: { SAMPLE_GATE: gate } });
  await patiently(() => readdirSync(gate)).toHaveLength(1);

  rmSync(home.path("lost"), { recursive: true });
  home.write("lost", "a file in the folder's place");
  writeFileSync(join(gate, "open"), "");

  const { exitCode, all } = await running;
  expect([exitCode, all]).toEqual([3, expect.stringContaining("Cannot write")]);
  expect(all).not.toMatch(/^\s+at /m);
});

test("a provider that logs 600 MB and then dies is failed with its last words", async () => {
  const gate = mkdtempSync(home.path("gate-"));
  const { path, binary } = await providerCheckout(home.path("noisy"));
  const script = [
    "#!/bin/sh",
    `${programPath("reference-provider")} "$@" &`,
    `until [ -n "$(ls ${gate})" ]; do sleep 0.1; done`,
    `yes '${"reconciling ".repeat(20)}' | head -n 2500000`,
    "echo 'error: out of patience'",
    "kill -9 $!",
  ];
  writeFileSync(binary, script.join("\n"));
  const args = ["run", "--provider", path, "--tests=core", ...sampleSuite, "--focus=waits"];

  const { out, report } = await home.ends(1, args, { env: { SAMPLE_GATE: gate } });

  const [spec] = report.tests;
  expect(spec.reason).toBe("provider exited: error: out of patience");
  expect(statSync(join(out, spec.evidence, "provider.log")).size).toBeGreaterThan(600e6);
});

test("a provider that cannot create NodeClaims turns scale red, and ends the run", async () => {
  const { path, rbac } = await providerCheckout(home.path("forbidden"));
  edit(rbac, "watch, create, patch, delete]", "watch, patch, delete]");

  const { report } = await home.ends(1, ["run", "--provider", path]);

  const [byHand, standalone, driven, ...specs] = report.tests;
  expect([byHand.outcome, standalone.outcome]).toEqual(["passed", "passed"]);
  expect(driven.outcome).toBe("failed");
  expect(driven.reason).toMatch(/nodeclaims.karpenter.sh is forbidden.*cannot create/);
  expect(driven.history.findLast(({ deciding }) => deciding)).toMatchObject({
    actor: "provider",
    object: "NodeClaim/(new)",
    change: "refused with 403 Forbidden",
  });
  expect(new Set(specs.map(({ outcome }) => outcome))).toEqual(new Set(["not-run"]));
});

test("a CRD that lets a bad value in turns core red, and the provider is blamed", async () => {
  const { path, nodePoolCrd } = await providerCheckout(home.path("lax"));
  edit(nodePoolCrd, /^ +pattern: .*Never.*\n/gm, "");
  const specs = ["--tests=core", "--focus=consolidateAfter is negative"];

  const { report } = await home.ends(1, ["run", "--provider", path, ...specs, "--blame"]);

  expect(report.tests).toMatchObject([{ outcome: "failed", blame: "provider" }]);
  expect(report.tests[0].blameReason).toBe("Failed 3 of 3; control 0 of 3.");
  expect(report.tests[0].reason).toMatch(/Expected failure.*At integration_test\.go:\d+/s);
  expect(report.tests[0].reproduce).toContain(`--provider=${path}`);
});

test("a kubelet that never starts is the rig's fault, and the report says where it stalled", async () => {
  const { path } = await providerCheckout(home.path("sound"));
  const kubelet = home.write("kubelet", "#!/bin/sh\necho 'no kubelet today' >&2\nexit 1\n", 0o755);
  const config = { "karpenter-capi-rig:programs": { "hollow-kubelet": kubelet } };
  home.write("home/config/Pulumi.planted.yaml", stringify({ config }));
  const specs = ["--tests=core", "--focus=should create a standard NodeClaim$"];
  const flags = ["--stack=planted", "--spec-timeout=0.5", "--blame"];

  const { out, report } = await home.ends(3, ["run", "--provider", path, ...specs, ...flags]);

  const [spec] = report.tests;
  expect(spec).toMatchObject({ outcome: "failed", blame: "rig" });
  expect(spec.stalls).toMatchObject([{ step: "hollow kubelet" }]);
  const evidence = (file) => readFileSync(join(out, spec.evidence, file), "utf8");
  expect(evidence("workload-objects.yaml")).toContain("kind: NodeClaim");
  expect(evidence("management-objects.yaml")).toContain("kind: Machine\n");
  expect(evidence("management-events.txt")).toContain("Machine");
  expect(evidence("provider.log")).toContain("nodeclaim");
});
