import { expect, test } from "vitest";
import { hasCaughtUp } from "../../engine/cluster/catching-up.ts";
import { deploymentLabel } from "../../engine/cluster/objects.ts";

const scalable = (replicas, { observed = 2, namespace = "default", paused } = {}) => ({
  metadata: { name: "a", namespace, generation: 2, labels: { [deploymentLabel]: "a" } },
  spec: { replicas, paused },
  status: { observedGeneration: observed },
});

test.each([
  ["both are at zero", scalable(0), scalable(0), true],
  ["the MachineSet still asks for two", scalable(0), scalable(2), false],
  ["the MachineDeployment's change is unseen", scalable(0, { observed: 1 }), scalable(0), false],
  ["the MachineSet's change is unseen", scalable(0), scalable(0, { observed: 1 }), false],
  ["a namesake elsewhere asks for two", scalable(0), scalable(2, { namespace: "other" }), true],
  ["it is paused", scalable(0, { observed: 1, paused: true }), scalable(2), true],
])("whether Cluster API has caught up, when %s", (_, deployment, set, expected) => {
  const world = {
    machineDeployments: { list: () => [deployment] },
    machineSets: { list: () => [set] },
  };

  expect(hasCaughtUp(world) === true).toBe(expected);
});
