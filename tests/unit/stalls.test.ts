import { expect, test } from "vitest";
import { obstaclesIn, stallsIn } from "../../engine/observe/stalls.ts";

const providerID = "kubemark://m";
const metadata = { name: "m" };
const claim = (...types) => ({
  metadata: { name: "c" },
  status: { providerID, conditions: types.map((type) => ({ type, status: "True" })) },
});
const machines = [{ metadata, spec: { providerID } }];
const nodes = [{ metadata, spec: { providerID } }];
const kubelets = (phase, ...containerStatuses) => [
  { metadata, status: { phase, containerStatuses } },
];

function stepsIn(objects) {
  const kinds = { nodeClaims: [claim()], machines: [], kubelets: [], nodes: [], ...objects };
  const watched = Object.entries(kinds).map(([kind, list]) => [kind, { list: () => list }]);
  const world = { ...Object.fromEntries(watched), management: {}, seesKubelets: true };
  return stallsIn(world).map(({ step }) => step);
}

test.each([
  [["NodeClaim"], { nodeClaims: [{ metadata }] }],
  [["Machine"], {}],
  [["Machine"], { machines }],
  [["hollow kubelet"], { machines, kubelets: kubelets("Pending") }],
  [["hollow kubelet"], { nodeClaims: [], machines, kubelets: kubelets("Pending") }],
  [
    ["hollow kubelet"],
    { machines, kubelets: kubelets("Running", { lastState: { terminated: {} } }) },
  ],
  [["registration"], { machines, kubelets: kubelets("Running") }],
  [["registration"], { machines, nodes }],
  [["initialisation"], { nodeClaims: [claim("Registered")], machines, nodes }],
  [[], { nodeClaims: [claim("Registered", "Initialized")], machines, nodes }],
])("case %# stalls at %j", (steps, objects) => {
  expect(stepsIn(objects)).toEqual(steps);
});

test("a pending pod has the scheduler's reason, and a deletion its finalizer", () => {
  const conditions = [{ type: "PodScheduled", status: "False", message: "1 Insufficient cpu." }];
  const objects = {
    pods: [
      { metadata, spec: {}, status: { conditions } },
      { metadata, spec: { nodeName: "m" } },
    ],
    nodeClaims: [{ metadata: { name: "c", deletionTimestamp: new Date(), finalizers: ["hold"] } }],
    nodes,
    machines,
  };
  const watched = Object.entries(objects).map(([kind, list]) => [kind, { list: () => list }]);
  expect(obstaclesIn(Object.fromEntries(watched))).toEqual([
    { name: "Pod m", step: "scheduling", detail: "PodScheduled is False: 1 Insufficient cpu." },
    { name: "NodeClaim c", step: "deletion", detail: "held by hold" },
  ]);
});
