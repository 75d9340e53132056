import { expect, test } from "vitest";
import { stringify } from "yaml";
import { machineDeploymentOf } from "../../lib/kubernetes/machine-deployment.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { overlayWarnings } from "../../lib/settings/overlay-warnings.ts";
import { capacityPrefix, defaultShapes, memberLabel } from "../../lib/settings/shape.ts";

const place = { namespace: "default", clusterName: "workload", machineSpec: {} };
const shapesOf = (shapes) => parseSettings({ shapes, nodes: 1 }, "/").shapes;
const objectsOf = (fields, more) =>
  machineDeploymentOf(
    shapesOf([{ name: "a", cpu: 2, memory: "4Gi", ...fields }, defaultShapes[0]])[0],
    {
      ...place,
      ...more,
    },
  );
const printed = (name, labels, annotations) => ({
  kind: "MachineDeployment",
  metadata: {
    name,
    labels,
    annotations: {
      [`${capacityPrefix}cpu`]: "2",
      [`${capacityPrefix}memory`]: "8G",
      ...annotations,
    },
  },
});

test("an instance type keeps its letters, and its MachineDeployment gets a valid name", () => {
  const { deployment } = objectsOf({ name: "Standard_D4s_v3" });

  expect(deployment.metadata.name).toBe("standard-d4s-v3");
  expect(deployment.metadata.annotations[`${capacityPrefix}labels`]).toContain("=Standard_D4s_v3");
});

test("each label goes by the route that can carry it", () => {
  const [own, role, ofClusterApi] = [
    "example.com/a",
    "node-role.kubernetes.io/b",
    "cluster.x-k8s.io/c",
  ];
  const { deployment, template } = objectsOf({
    labels: {
      [own]: "",
      [role]: "",
      [ofClusterApi]: "",
      "cluster.x-k8s.io/cluster-name": "theirs",
    },
    deploymentLabels: { alone: "" },
  });
  const given = (labels) => [own, role, ofClusterApi, "alone"].filter((key) => key in labels);

  expect(given(template.spec.template.spec.kubemarkOptions.nodeLabels)).toEqual([own]);
  expect(given(deployment.spec.template.metadata.labels)).toEqual([role]);
  expect(Object.keys(deployment.metadata.labels)).toEqual([
    own,
    role,
    ofClusterApi,
    "alone",
    memberLabel,
  ]);
});

test("the price goes to the named annotation, unless the shape has that itself", () => {
  const priceIn = (fields) =>
    objectsOf({ price: 2, ...fields }, { priceAnnotation: "a.io/price" }).deployment.metadata
      .annotations["a.io/price"];

  expect([priceIn({}), priceIn({ annotations: { "a.io/price": 3 } })]).toEqual(["2", "3"]);
});

test("a shape's MachineDeployment, read as a shape, gives the same objects", () => {
  const rich = {
    name: "Big_One",
    resources: { "nvidia.com/gpu": 2 },
    labels: { "node.cluster.x-k8s.io/pool": "b", pool: "a" },
    annotations: { "example.com/owner": "me" },
    taints: [{ key: "gpu", value: "yes", effect: "NoSchedule" }],
    min: 1,
    max: 9,
  };
  const all = [objectsOf(rich), ...defaultShapes.map((shape) => machineDeploymentOf(shape, place))];
  const list = stringify({ kind: "List", items: all.map(({ deployment }) => deployment) });

  const again = shapesOf(list).map((shape) => machineDeploymentOf(shape, place).deployment);

  expect(again).toEqual(all.map(({ deployment }) => deployment));
});

test("of a cluster's MachineDeployments only the members count, without their state", () => {
  const state = {
    "cluster.x-k8s.io/paused": "",
    "machinedeployment.clusters.x-k8s.io/revision": "3",
  };

  const shapes = shapesOf([
    { kind: "MachineDeployment" },
    printed("ours", { [memberLabel]: "" }, state),
  ]);

  expect(shapes).toMatchObject([{ name: "ours", cpu: 2, annotations: undefined }]);
});

test.each([
  [{ kind: "MachineSet" }, /kind is "MachineSet": give a MachineDeployment/],
  [
    printed("bare", {}, { [`${capacityPrefix}cpu`]: "" }),
    /"bare": it needs the annotation \S+\/cpu/,
  ],
  [printed("odd", {}, { [`${capacityPrefix}memory`]: "lots" }), /memory is "lots": use a quantity/],
])("entry %# is refused with its cause", (entry, message) => {
  expect(() => shapesOf([entry])).toThrow(message);
});

test.each([
  ["v1.14.1", true, "c04-a", []],
  ["v1.5.0", true, "c04-a", [/core, v1.5.0, cannot read overlays/]],
  ["v1.14.1", false, "c04-a", [/its gate is off/]],
  ["unknown", true, "c05-a", [/overlay dear matches no shape/]],
])(
  "on core %s with the gate %s, an overlay for %s gets its warnings",
  (core, isOn, shape, expected) => {
    const requirements = [
      { key: "node.kubernetes.io/instance-type", operator: "In", values: [shape] },
      { key: "karpenter.sh/nodepool", operator: "In", values: ["any"] },
    ];
    const settings = parseSettings({ overlays: [{ name: "dear", price: 1, requirements }] }, "/");
    const subject = { karpenterVersion: core, featureGates: { NodeOverlay: isOn } };

    expect(overlayWarnings(settings, subject)).toEqual(
      expected.map((each) => expect.stringMatching(each)),
    );
  },
);
