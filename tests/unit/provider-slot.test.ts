import { createHash } from "node:crypto";
import { chmodSync, rmSync, utimesSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { parseSettings } from "../../lib/settings/index.ts";
import { resolveProvider } from "../../lib/slots/provider.ts";
import { hostPlatform } from "../../lib/toolchain/go.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const binary = "fork/bin/karpenter-clusterapi-controller";
const crds = "fork/pkg/apis/crds";
const rbac = "fork/test/resources/karpenter-install.yaml";
const script = "#!/bin/sh\nexit 0\n";
const crdNames = [
  "clusterapinodeclasses.karpenter.cluster.x-k8s.io",
  "nodeclaims.karpenter.sh",
  "nodepools.karpenter.sh",
];

const manifest = (kind, name) => JSON.stringify({ apiVersion: "v1", kind, metadata: { name } });
const resolve = (raw = {}) =>
  resolveProvider(parseSettings({ provider: "fork", ...raw }, scratch.path()));

/** Makes the only `go` on PATH one that reports this build information. */
function builtWith({ GOOS, GOARCH }) {
  const info = {
    Deps: [{ Path: "sigs.k8s.io/karpenter", Version: "v1.5.0" }],
    Settings: Object.entries({ GOOS, GOARCH }).map(([Key, Value]) => ({ Key, Value })),
  };
  scratch.write("tools/go", `#!/bin/sh\necho '${JSON.stringify(info)}'\n`, 0o755);
}

function editAfterBuild(file) {
  utimesSync(scratch.path(binary), 1000, 1000);
  utimesSync(scratch.write(`fork/${file}`, ""), 2000, 2000);
}

beforeEach(() => {
  vi.stubEnv("PATH", scratch.path("tools"));
  builtWith(hostPlatform);
  scratch.write(binary, script, 0o755);
  scratch.write(rbac, manifest("ServiceAccount", "karpenter"));
  for (const name of crdNames) {
    scratch.write(`${crds}/${name}.yaml`, manifest("CustomResourceDefinition", name));
  }
});

describe("a checkout", () => {
  test("brings its binary, CRDs and RBAC, and is named as the subject", async () => {
    const slot = await resolve();
    const sha256 = createHash("sha256").update(script).digest("hex");
    expect(slot.subject).toMatchObject({
      name: "fork",
      karpenterVersion: "v1.5.0",
      selfTest: false,
      sha256,
      warnings: [],
    });
    expect(slot.executable).toMatchObject({ path: scratch.path(binary), sha256 });
    expect(slot.crds.map(({ metadata }) => metadata.name)).toEqual(crdNames);
    expect(slot.rbac).toMatchObject([{ metadata: { name: "karpenter" } }]);
  });

  test("has its RBAC replaced by the rbac setting", async () => {
    const slot = await resolve({
      rbac: scratch.write("my.yaml", manifest("ServiceAccount", "me")),
    });
    expect(slot.rbac).toMatchObject([{ metadata: { name: "me" } }]);
  });

  test.each(["pkg/cloudprovider/create.go", "go.mod"])("warns of a newer %s", async (file) => {
    editAfterBuild(file);
    expect((await resolve()).subject.warnings).toEqual([
      expect.stringContaining(`is older than ${scratch.path("fork", file)}. Rebuild it`),
    ]);
  });

  test.each(["main_test.go", "README.md", "vendor/lib.go", ".cache/lib.go"])(
    "does not warn of a newer %s",
    async (file) => {
      editAfterBuild(file);
      expect((await resolve()).subject.warnings).toEqual([]);
    },
  );

  test("with no test/resources is installed from its chart", async () => {
    rmSync(scratch.path("fork/test"), { recursive: true });
    scratch.write("fork/charts/karpenter/Chart.yaml", "");
    const helm = scratch.write(
      "helm",
      `#!/bin/sh\necho '${manifest("ServiceAccount", "charted")}'\n`,
      0o755,
    );

    expect((await resolve({ programs: { helm } })).rbac).toMatchObject([
      { metadata: { name: "charted" } },
    ]);
  });

  test("must exist", async () => {
    expect(await refusal(() => resolve({ provider: "./frok" }))).toContain(
      `${scratch.path("frok")} does not exist`,
    );
  });

  test("must be named by its top folder", async () => {
    expect(await refusal(() => resolve({ provider: "fork/bin" }))).toMatch(
      /is no provider checkout.*top folder/,
    );
  });

  test("must have been built", async () => {
    rmSync(scratch.path(binary));
    expect(await refusal(resolve)).toContain(`no binary at ${scratch.path(binary)}. Build it`);
  });

  test("must have every CRD", async () => {
    rmSync(scratch.path(crds, "nodepools.karpenter.sh.yaml"));
    expect(await refusal(resolve)).toContain("lacks nodepools.karpenter.sh.");
  });
});

describe("a binary", () => {
  test("is tested with the manifests that are given", async () => {
    const slot = await resolve({ provider: binary, crds, rbac });
    expect(slot.executable.path).toBe(scratch.path(binary));
    expect(slot.crds).toHaveLength(3);
  });

  test.each([{}, { crds }, { rbac }])("is refused with only %j", async (given) => {
    expect(await refusal(() => resolve({ provider: binary, ...given }))).toMatch(
      /brings no manifests.*--crds and --rbac/,
    );
  });

  test("must be executable", async () => {
    chmodSync(scratch.path(binary), 0o644);
    expect(await refusal(resolve)).toMatch(/is not executable.*chmod \+x/);
  });

  test("must be built for this host", async () => {
    builtWith({ GOOS: "plan9", GOARCH: "386" });
    expect(await refusal(resolve)).toContain("was built for plan9/386. Rebuild it with GOOS=");
  });

  test("may be a wrapper script, whose Karpenter release is unknown", async () => {
    scratch.write("tools/go", "#!/bin/sh\nexit 1\n");
    expect((await resolve()).subject).toMatchObject({
      karpenterVersion: "unknown",
      warnings: [expect.stringContaining("does not record which Karpenter release")],
    });
  });
});
