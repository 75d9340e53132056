import fc from "fast-check";
import { expect, test } from "vitest";
import { amountOf } from "../../lib/kubernetes/quantity.ts";
import { maxSizeAnnotation } from "../../lib/settings/shape.ts";
import {
  annotationsOf,
  capacityOf,
  kubemarkOptionsOf,
  nodeLabelsOf,
} from "../../lib/kubernetes/shapes.ts";
import { defaultShapes, priceOf, shapeSchema } from "../../lib/settings/shape.ts";
import { check } from "./support/property.ts";

const shape = (fields) => shapeSchema.parse({ name: "small", cpu: 2, memory: "4Gi", ...fields });

const anyShape = fc
  .record({
    name: fc.stringMatching(/^s[a-z0-9-]{0,8}\d$/),
    cpu: fc.integer({ min: 1, max: 640 }).map((tenths) => tenths / 10),
    memory: fc.stringMatching(/^[1-9]\d{0,2}[MG]i$/),
    zone: fc.stringMatching(/^z[\w.-]{0,8}\d$/),
    arch: fc.constantFrom("amd64", "arm64"),
    capacityType: fc.constantFrom("on-demand", "spot"),
    max: fc.integer({ min: 1, max: 1000 }),
  })
  .map(shape);

test("what a provider is promised is what the node registers with", () => {
  check(
    fc.property(anyShape, (each) => {
      const promised = (key) =>
        annotationsOf(each)[`capacity.cluster-autoscaler.kubernetes.io/${key}`];
      const labels = promised("labels").split(",");
      expect(Object.fromEntries(labels.map((pair) => pair.split("=")))).toEqual(nodeLabelsOf(each));
      expect(capacityOf(each)).toEqual({
        cpu: promised("cpu"),
        memory: promised("memory"),
        "ephemeral-storage": promised("ephemeral-disk"),
      });
      expect(annotationsOf(each)[maxSizeAnnotation]).toBe(`${each.max}`);
    }),
  );
});

test("a node carries the well-known labels, in lower case where Kubernetes requires it", () => {
  expect(nodeLabelsOf(shape({ zone: "West-1", arch: "ARM64", capacityType: "Spot" }))).toEqual({
    "node.kubernetes.io/instance-type": "small",
    "topology.kubernetes.io/zone": "West-1",
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "arm64",
    "karpenter.sh/capacity-type": "spot",
  });
});

test.each([
  [4, "4"],
  [1.9, "1900m"],
  [1.005, "1005m"],
  ["0.5", "500m"],
  ["3500m", "3500m"],
])("%j cores are the quantity %s", (cpu, quantity) => {
  expect(capacityOf(shape({ cpu })).cpu).toBe(quantity);
});

test("by default spot is cheaper, and more cores cost more", () => {
  check(
    fc.property(anyShape, (each) => {
      const price = (changes) => priceOf({ ...each, ...changes });
      expect(price({ capacityType: "spot" })).toBeLessThan(price({ capacityType: "on-demand" }));
      expect(price({ cpu: each.cpu + 0.1 })).toBeGreaterThan(price({}));
    }),
  );
});

test.each([0, 0.21])("a given price of %d is passed on", (price) => {
  expect(annotationsOf(shape({ price }))["cluster.x-k8s.io/machine-current-price"]).toBe(
    `${price}`,
  );
});

test("the first default shape by name that fits a pod is the smallest that does", () => {
  const cpus = defaultShapes.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(({ cpu }) => cpu);
  expect(cpus).toEqual(cpus.toSorted((a, b) => a - b));
});

test("the default shapes offer three zones, both architectures and both capacity types", () => {
  const variety = (field) => new Set(defaultShapes.map((each) => each[field])).size;
  expect(["zone", "arch", "capacityType"].map(variety)).toEqual([3, 2, 2]);
});

test("a zone cannot add labels to the annotation", () => {
  expect(() => shape({ zone: "a,other=label" })).toThrow("use a label value");
});

test.each([
  ["1.5Gi", 1.5 * 2 ** 30],
  ["512000Ki", 512000 * 1024],
  ["16e9", 16e9],
  ["1E", 1e18],
  ["2k", 2000],
  ["1900m", 1.9],
  [17179869184, 2 ** 34],
  ["16GB", NaN],
  ["16gi", NaN],
  ["-1", NaN],
  ["", NaN],
])("the quantity %j is %d", (text, amount) => {
  expect(amountOf(text)).toBe(amount);
});

test("the Node and the annotations agree on a real machine's extras", () => {
  const taint = { key: "nvidia.com/gpu", value: "present", effect: "NoSchedule" };
  const gpu = shape({
    name: "gpu.large",
    ephemeralStorage: "400Gi",
    maxPods: 58,
    min: 1,
    resources: { "example.com/nic": 1, "nvidia.com/gpu": 2 },
    labels: { "example.com/model": 100 },
    taints: [taint],
    reserved: { cpu: "250m", memory: "1Gi" },
  });

  expect(kubemarkOptionsOf(gpu)).toMatchObject({
    extendedResources: {
      cpu: "2",
      "ephemeral-storage": "400Gi",
      pods: "58",
      "nvidia.com/gpu": "2",
      "example.com/nic": "1",
    },
    nodeLabels: { "example.com/model": "100" },
    registerWithTaints: [{ key: "karpenter.sh/unregistered" }, taint],
    kubeReserved: { cpu: "250m", memory: "1Gi" },
  });
  const declared = Object.entries(annotationsOf(gpu)).map(([key, value]) => [
    key.split("/")[1],
    value,
  ]);
  expect(Object.fromEntries(declared)).toMatchObject({
    cpu: "1750m",
    memory: `${3 * 2 ** 30}`,
    "ephemeral-disk": "400Gi",
    maxPods: "58",
    "gpu-type": "nvidia.com/gpu",
    "gpu-count": "2",
    labels: expect.stringContaining(",example.com/model=100"),
    taints: "nvidia.com/gpu=present:NoSchedule",
    "cluster-api-autoscaler-node-group-min-size": "1",
  });
});
