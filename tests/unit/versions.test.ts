import { expect, test } from "vitest";
import { byRun, merged } from "../../engine/judge/merge.ts";
import { declaredVersions, watchReleases } from "../../engine/observe/versions.ts";
import { renderSummary } from "../../engine/report/summary.ts";
import { StackFolder } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { nodeImageOf } from "../../lib/slots/runtime.ts";
import { buildOf, programPath } from "../../lib/toolchain/programs.ts";
import { minorOf, modules } from "../../lib/toolchain/versions.ts";
import { refusal } from "./support/errors.ts";
import { judged, ran, subject } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const parse = (raw) => parseSettings(raw, "/");

test.each([
  ["1.34", "v1.34.3"],
  [1.34, "v1.34.3"],
  [" V1.36 ", "v1.36.3"],
  ["1.34.1", "v1.34.1"],
  [minorOf(modules.kubernetes.version), modules.kubernetes.version],
])("the Kubernetes version %j is %s", (kubernetesVersion, release) => {
  expect(parse({ kubernetesVersion }).kubernetesVersion).toBe(release);
});

test.each([
  [{ kubernetesVersion: "1.33" }, "use 1.34, 1.35, 1.36, or a patch"],
  [{ kubernetesVersion: "latest" }, "use 1.34, 1.35, 1.36, or a patch"],
  [{ clusterApiVersion: "v1.1" }, "use 1.12, 1.13, 1.14, or a patch"],
  [{ clusterApiVersion: "v1.12.8/../x" }, "use 1.12, 1.13, 1.14, or a patch"],
  [
    { runtime: "kind", kubernetesVersion: "1.34", nodeImage: "kindest/node:v1.35.0" },
    "one minor version",
  ],
  [
    {
      runtime: "kind",
      clusterApiVersion: "1.13",
      images: { "cluster-api": "example.com/capi:v1.12.8" },
    },
    "one minor version",
  ],
])("%j is refused", async (raw, rule) => {
  expect(await refusal(() => parse(raw))).toContain(rule);
});

test("a version changes its own project's programs, and no other", () => {
  const changed = (raw) =>
    ["kube-apiserver", "kube-scheduler", "cluster-api", "hollow-kubelet", "etcd"].filter(
      (name) => programPath(buildOf(name, parse(raw))) !== programPath(name),
    );

  expect(changed({ kubernetesVersion: "1.34" })).toEqual(["kube-apiserver", "kube-scheduler"]);
  expect(changed({ clusterApiVersion: "1.14" })).toEqual(["cluster-api"]);
  expect(changed({ kubernetesVersion: modules.kubernetes.version })).toEqual([]);
  expect(nodeImageOf(parse({ kubernetesVersion: "1.36" }))).toContain("node:v1.36.");
});

test("the release of a program of the user's is not guessed", () => {
  const settings = parse({ clusterApiVersion: "1.12", programs: { "kube-apiserver": "/mine" } });

  expect(declaredVersions({ settings })).toMatchObject({
    kubernetes: "unknown",
    clusterApi: "v1.12.8",
  });
});

test("the running programs tell their releases, and of two starts the last counts", async () => {
  const start = (version) =>
    `I0102 main.go:315] "Version: ${version} (git commit: )" logger="setup"\n`;
  scratch.write(
    "stack/logs/cluster-api.log",
    start("v1.12.8") + "x".repeat(2 ** 21) + start("v1.14.2"),
  );
  const node = { status: { nodeInfo: { kubeletVersion: "v1.35.1" } } };
  const world = {
    nodes: { onChange: (tell) => tell(node) },
    workload: { version: async () => "v1.36.1" },
  };
  const seen = {};

  await watchReleases(
    { world, folder: new StackFolder(scratch.path("stack")) },
    undefined,
    (more) => Object.assign(seen, more),
  );

  expect(seen).toEqual({ kubernetes: "v1.36.1", kubelet: "v1.35.1", clusterApi: "v1.14.2" });
});

const on = (kubernetes) => ({ kubernetes, kubelet: "v1.35.4", clusterApi: "v1.13.6" });
const shard = (index, versions) =>
  judged([ran(`spec ${index}`)], {}, { versions, shard: { index, count: 2 } });

test("shards of different versions are of different runs", async () => {
  const parts = [shard(1, on("v1.34.3")), shard(2, on("v1.36.3"))];

  expect(await refusal(() => merged(parts))).toContain("Kubernetes v1.34.3 and v1.36.3");
  expect(byRun(parts.map((report) => ({ report })))).toHaveLength(2);
});

test.each([[on("unknown")], [undefined]])(
  "a shard with the versions %j merges with any",
  (versions) => {
    expect(merged([shard(1, on("v1.34.3")), shard(2, versions)]).versions).toEqual(on("v1.34.3"));
  },
);

test("a comparison says where the baseline had another version", () => {
  const against = (versions) =>
    renderSummary(
      judged(
        [ran("a")],
        { earlier: { subject, versions, tests: [ran("a")] } },
        { versions: on("v1.36.3") },
      ),
    );

  expect(against(on("v1.34.3"))).toContain("the two runs had Kubernetes v1.34.3 and v1.36.3");
  expect(against(on("v1.36.3"))).not.toContain("the two runs had");
});
