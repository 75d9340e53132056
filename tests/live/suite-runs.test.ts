import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { Client } from "../e2e/support/client.ts";
import { nodeClass, nodePool } from "../e2e/support/defaults.ts";
import { kinds } from "../e2e/support/objects.ts";
import { holdASpec, patiently, sampleSuite } from "./support/fixtures.ts";
import { outcomesOf, reportIn, useHome } from "./support/home.ts";

const home = useHome();
const samples = ["test", "core", ...sampleSuite, "--skip=waits"];
const validation = "--focus=consolidateAfter is negative";
let workload;

beforeAll(async () => {
  await home.ends(0, ["up", "--until=karpenter", ...sampleSuite]);
  workload = new Client(home.folder().kubeconfig("workload"));
});

test("a report's failures become expectations, which are skipped unless asked for", async () => {
  const first = await home.ends(1, samples);
  expect(outcomesOf(first.report)).toEqual({
    "Sample fails": "failed",
    "Sample passes": "passed",
    "Sample skips itself": "skipped",
  });
  const file = home.path("expected.yaml");
  await home.succeeds(["expect", first.out, file]);

  const skipping = await home.ends(0, [...samples, "--expect", file]);
  const running = await home.ends(0, [...samples, "--expect", file, "--run-known-failures"]);

  expect(outcomesOf(skipping.report)["Sample fails"]).toBe("skipped");
  expect(outcomesOf(running.report)["Sample fails"]).toBe("known-failure");
});

test("a known failure that passes is fixed, and one that matches nothing is refused", async () => {
  const listing = (name) =>
    home.write("listed.yaml", stringify({ specs: [{ name, reason: "A bug." }] }));
  const flags = [...samples, "--focus=passes", "--run-known-failures", "--expect"];

  const { report } = await home.ends(0, [...flags, listing("Sample passes")]);
  const { all } = await home.ends(2, [...flags, listing("Sample pases")]);

  expect(outcomesOf(report)).toEqual({ "Sample passes": "fixed" });
  expect(all).toContain('Did you mean "Sample passes"?');
});

test("shards share the specs, and merge into one verdict", async () => {
  const outs = [];
  for (const shard of ["1/2", "2/2"])
    outs.push((await home.start([...samples, "--shard", shard]).done).out);

  const { out, report } = await home.ends(1, ["merge", ...outs]);
  const partial = await home.ends(3, ["merge", outs[0]]);

  expect(outs.map((each) => reportIn(each).tests.length).sort()).toEqual([1, 2]);
  expect(Object.keys(outcomesOf(report))).toHaveLength(3);
  const { evidence } = report.tests.find(({ outcome }) => outcome === "failed");
  expect(existsSync(join(out, evidence, "suite.log"))).toBe(true);
  expect(partial.report.error).toBe("Shard 2/2 has no report.");
});

test("--repeat runs a spec with new seeds, and --fail-fast stops at the first failure", async () => {
  const repeated = await home.ends(0, [...samples, "--focus=passes", "--repeat=3", "--seed=7"]);
  const cut = await home.ends(1, [...samples, "--focus=fails", "--repeat=5", "--fail-fast"]);

  expect(repeated.report.tests.map(({ seed }) => seed)).toEqual([7, 8, 9]);
  expect(cut.report.tests.filter(({ outcome }) => outcome === "failed")).toHaveLength(1);
});

test("an interrupted run and one that times out both write their report", async () => {
  const { child, done } = await holdASpec(home);
  child.kill("SIGINT");
  const interrupted = await done;
  const timedOut = await (await holdASpec(home, "--timeout=0.5")).done;

  expect(interrupted).toMatchObject({ exitCode: 3, report: { error: "Interrupted by SIGINT." } });
  expect(timedOut.exitCode).toBe(3);
  expect(timedOut.report.error).toContain("--timeout");
  expect(timedOut.report.tests).toMatchObject([{ outcome: "not-run" }]);
});

test("--parallel spreads specs over stacks, and removes the extra ones", async () => {
  const before = home.processes().length;
  const { open, waiting } = await holdASpec(
    home,
    "--suite=regression",
    "--repeat=2",
    "--parallel=2",
  );
  await patiently(waiting).toBe(2);

  const { exitCode, all, report } = await open();

  expect(exitCode, all).toBe(0);
  expect(new Set(report.tests.map(({ stack }) => stack))).toEqual(new Set(["dev", "worker-1"]));
  expect(home.processes()).toHaveLength(before);
});

function ownCluster() {
  const pool = nodePool("default", { consolidateAfter: "Never" });
  return [
    ...["test", "core", "--kubeconfig", home.folder().kubeconfig("workload")],
    ...["--default-nodeclass", home.write("class.yaml", stringify(nodeClass("default")))],
    ...["--default-nodepool", home.write("pool.yaml", stringify(pool))],
  ];
}

test("core runs against a cluster that the user already has", async () => {
  const management = ["--management-kubeconfig", home.folder().kubeconfig("management")];
  const focus = "--focus=should create a standard NodeClaim$";

  const { report } = await home.ends(0, [...ownCluster(), ...management, focus]);

  expect(report.tests[0].samples).toContainEqual([expect.any(Number), 0, 1, 1, 1]);
});

test.each([
  ["an untainted node", { ...kinds.node, metadata: { name: "open" } }, "kubectl taint node open"],
  ["a NodePool", nodePool("mine", { consolidateAfter: "Never" }), "has the NodePool mine"],
])("%s there is named before any spec, and left alone", async (_, object, remedy) => {
  await workload.create(object);
  onTestFinished(() => workload.delete(object, object));
  if (object.kind === "Node") await workload.patch(object, object, { spec: { taints: [] } });

  const { report } = await home.ends(3, [...ownCluster(), validation]);

  expect(report.error).toContain(remedy);
  expect(await workload.get(object, object.metadata.name)).toBeDefined();
});

test("a kind that the suite cleans up and the cluster lacks is named before any spec", async () => {
  const crd = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
  await workload.delete(crd, { metadata: { name: "samples.karpenter.sh" } });

  const { report } = await home.ends(3, samples);

  expect(report.error).toContain(
    "The suite cleans up Sample (karpenter.sh/v1), which is not served",
  );
});
