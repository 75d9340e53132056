import { readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { kindConfig } from "../../components/runtime/kind/config.ts";
import { filesBelow } from "../../lib/host/files.ts";
import { projectRoot } from "../../lib/paths.ts";
import { everydayPrograms, pulumiPrograms } from "../../lib/toolchain/programs.ts";
import { publishedNodeImages, supportedReleases } from "../../lib/toolchain/versions.ts";

const read = (...path) => readFileSync(join(projectRoot, ...path), "utf8");
const minorOf = (version) => /v(\d+\.\d+)\./.exec(version)[1];

test("the pinned kind can load images into a node whose containerd has config version 4", () => {
  const [, version] = /sigs\.k8s\.io\/kind (v\S+)/.exec(read("go/go.mod"));

  expect(semver.satisfies(version, ">=0.33.0")).toBe(true);
});

test.each(supportedReleases.kubernetes)("Kubernetes %s has a published node image", (release) => {
  expect(minorOf(publishedNodeImages[minorOf(release)])).toBe(minorOf(release));
});

// kind drops a patch whose apiVersion is not that of the node's kubeadm, and says nothing.
test("no kubeadm patch names an API version", () => {
  const { kubeadmConfigPatches } = parse(
    kindConfig("management", "node:v1", "127.0.0.1", "/audit.log"),
  );

  expect(kubeadmConfigPatches.filter((patch) => parse(patch).apiVersion)).toEqual([]);
});

test("no test or script that runs programs counts on one that set-up may skip", () => {
  const certain = everydayPrograms.filter((name) => !pulumiPrograms.includes(name));
  const folders = ["bench", "scripts", "tests/engine", "tests/live", "tests/slow"];
  const assumed = folders.flatMap((folder) =>
    filesBelow(join(projectRoot, folder)).flatMap((file) =>
      [...read(folder, file).matchAll(/programPath\("([\w-]+)"/g)]
        .filter(([, name]) => !certain.includes(name))
        .map(([, name]) => `${folder}/${file}: ${name}`),
    ),
  );

  expect(assumed).toEqual([]);
});
