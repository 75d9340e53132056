import { join } from "node:path";
import { execaNode } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { parseSettings } from "../../lib/settings/index.ts";
import { presetOf } from "../../lib/settings/presets.ts";
import { defaultShapes } from "../../lib/settings/shape.ts";
import { modules } from "../../lib/toolchain/versions.ts";

async function graphOf(settings) {
  const script = join(import.meta.dirname, "support", "graph.ts");
  const options = { nodeOptions: ["--import", "tsx"] };
  const { stdout } = await execaNode(script, [JSON.stringify(settings)], options);
  const all = JSON.parse(stdout);
  const of = (kind) => all.filter(({ type }) => type.endsWith(`:${kind}`));
  return {
    all,
    of,
    names: (kind) =>
      of(kind)
        .map(({ name }) => name)
        .sort(),
  };
}

const neighbours = ["a-neighbour/c02-a", "a-neighbour/c04-a", "default/0-neighbour"];

let onProcess, onKind;
beforeAll(async () => {
  [onProcess, onKind] = await Promise.all([graphOf({}), graphOf({ runtime: "kind" })]);
}, 120_000);

test("both runtimes declare the same components, CRDs and catalogue", () => {
  const kinds = ["CustomResourceDefinition", "MachineDeployment", "Karpenter", "TestStage"];
  for (const kind of kinds) {
    expect(onProcess.names(kind), kind).not.toEqual([]);
    expect(onKind.names(kind)).toEqual(onProcess.names(kind));
  }
  expect(onKind.of("MachineDeployment")).toHaveLength(defaultShapes.length + 1 + neighbours.length);
});

test("Pulumi owns only the other Cluster's replicas, and no NodePool", () => {
  const sized = onProcess.of("MachineDeployment").filter(({ inputs }) => "replicas" in inputs.spec);
  expect(sized.map(({ name }) => name).sort()).toEqual(neighbours.slice(0, 2));
  expect(onProcess.of("NodePool")).toEqual([]);
});

test("with clusterClass, the member label and the replicas stay out of the topology", async () => {
  const overlays = '[{"name": "dearer", "priceAdjustment": 0.5}]';
  const { of, names } = await graphOf({ clusterClass: "true", overlays });

  const { topology } = of("Cluster").find(({ name }) => name === "default/catalogue").inputs.spec;
  expect(topology.workers.machineDeployments).toHaveLength(defaultShapes.length + 1);
  expect(JSON.stringify(topology)).not.toMatch(/replicas|karpenter-member/);
  expect(of("MachineDeploymentPatch")).toHaveLength(defaultShapes.length);
  expect(names("MachineDeployment")).toEqual(
    neighbours.map((name) => name.replace("/c0", "/catalogue-c0")),
  );
  expect(of("NodeOverlay")[0].inputs.spec.priceAdjustment).toBe("+0.5");
});

test("the process runtime needs neither the command nor the Docker plugin", () => {
  expect(onProcess.all.filter(({ type }) => /command|docker/.test(type))).toEqual([]);
});

test("until: platform stops before the provider", async () => {
  const { names } = await graphOf({ until: "platform" });

  expect(names("Daemon")).toEqual(onProcess.names("Daemon").filter((name) => name !== "provider"));
  expect(names("Stage")).toEqual([]);
});

describe("on kind", () => {
  test("two clusters are made, each with a name and a kubeconfig of its own", () => {
    const clusters = onKind.of("Command").filter(({ inputs }) => inputs.delete);
    const environments = clusters.map(({ inputs }) => inputs.environment);

    expect(environments.map(({ NAME }) => NAME).sort()).toEqual([
      expect.stringMatching(/^rig-[0-9a-f]{8}-management$/),
      expect.stringMatching(/^rig-[0-9a-f]{8}-workload$/),
    ]);
    for (const { KUBECONFIG, ROLE } of environments)
      expect(KUBECONFIG).toMatch(new RegExp(`/stacks/graph/${ROLE}.kubeconfig$`));
  });

  test("each binary becomes an image, and each controller a Deployment on the real node", () => {
    expect(onKind.of("Image")).toHaveLength(4);
    expect(onKind.of("Deployment")).toHaveLength(3);
    for (const { inputs } of onKind.of("Deployment")) {
      expect(inputs.spec.template.spec).toMatchObject({
        nodeSelector: { "node-role.kubernetes.io/control-plane": "" },
        containers: [{ name: "controller" }],
      });
    }
  });

  test("a published image is pulled through the mirror, and not built", async () => {
    const { images } = presetOf("upstream");
    const settings = { runtime: "kind", images: JSON.stringify(images), registryMirror: "m.test" };

    const { of, names } = await graphOf(settings);

    expect(names("Image")).not.toContain("cluster-api");
    expect(
      of("Deployment").map(({ inputs }) => inputs.spec.template.spec.containers[0].image),
    ).toContain(`m.test/cluster-api/cluster-api-controller:${modules.clusterApi.version}`);
    expect(of("KindClaim")[0].inputs.config).toContain("image: m.test/kindest/node:");
  });
});

test.each(["kind", "upstream"])("the checked-in stack %s is valid", (stack) => {
  expect(parseSettings(presetOf(stack), "/").runtime).toBe("kind");
});
