import { expect, test } from "vitest";
import { deploymentLabel } from "../../engine/cluster/objects.ts";
import { stepsDueFromPlatform } from "../../engine/observe/platform-steps.ts";
import { failLaunchAnnotation } from "../../lib/kubernetes/machine-deployment.ts";

const paused = { status: { conditions: [{ type: "Paused", status: "True" }] } };
const soldOut = { status: { conditions: [{ reason: "InsufficientCapacity" }] } };
const deployment = (replicas, more) => ({ metadata: { name: "d" }, spec: { replicas }, ...more });
const machine = (providerID, metadata, more) => ({
  metadata: {
    name: "m",
    labels: { [deploymentLabel]: "d" },
    ownerReferences: [{ kind: "MachineSet" }],
    ...metadata,
  },
  spec: { providerID },
  ...more,
});
const deleted = (metadata) => machine("id", { deletionTimestamp: new Date(), ...metadata });
const launched = {
  machines: [machine("id")],
  kubelets: [{ metadata: { name: "m" }, status: { phase: "Running" } }],
  nodeClaims: [{ metadata: {}, status: { providerID: "id" } }],
};

test.each([
  ["from 0 to 1 Machines", { machineDeployments: [deployment(1)] }],
  [undefined, { machineDeployments: [deployment(1, paused)] }],
  [undefined, { machineDeployments: [deployment(1)], machines: [machine("id")] }],
  [
    undefined,
    { machineDeployments: [deployment(0)], machines: [machine("id", { ownerReferences: [] })] },
  ],
  [undefined, { machines: [machine(undefined, { annotations: { [failLaunchAnnotation]: "" } })] }],
  [undefined, { machines: [machine(undefined, {}, soldOut)] }],
  ["a provider ID", { machines: [machine()] }],
  [undefined, { machines: [machine(undefined, {}, paused)] }],
  ["to register", launched],
  [undefined, { ...launched, nodes: [{ spec: { providerID: "id" } }] }],
  [undefined, { ...launched, nodeClaims: [] }],
  ["finish deleting", { machines: [deleted()] }],
  [undefined, { machines: [deleted({ finalizers: ["provider.test/hold"] })] }],
])("in case %#, the platform is due for: %s", (step, objects) => {
  const kinds = [
    "machineDeployments",
    "machineSets",
    "machines",
    "kubelets",
    "nodes",
    "nodeClaims",
    "pods",
  ];
  const world = Object.fromEntries(
    kinds.map((kind) => [kind, { list: () => objects[kind] ?? [] }]),
  );

  expect(stepsDueFromPlatform(world)).toEqual(step ? [expect.stringContaining(step)] : []);
});
