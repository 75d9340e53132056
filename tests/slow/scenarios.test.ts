import { describe, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { shellQuote } from "../../lib/host/exec.ts";
import { programPath } from "../../lib/toolchain/programs.ts";
import { notOfNeighbours } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const outcomes = ({ tests }) => tests.map(({ outcome }) => outcome);

/** Each hollow kubelet that starts from now on first runs these lines of shell. */
const plant = (lines) => home.write("fault", lines);
const rewriting = (from, to) => `set -- $(printf '%s\\n' "$@" | sed 's/${from}/${to}/')`;

let configured;

/** Brings the stack to these settings, with no fault planted. */
async function configure(settings) {
  const kubelet = home.write(
    "kubelet",
    `#!/bin/sh\n. ${shellQuote(plant(""))}\nexec ${shellQuote(programPath("hollow-kubelet"))} "$@"\n`,
    0o755,
  );
  if (configured === JSON.stringify(settings)) return;
  home.configure({ programs: { "hollow-kubelet": kubelet }, until: "karpenter", ...settings });
  await home.ends(0, ["up"]);
  configured = JSON.stringify(settings);
}

const usual = { overlays: [{ name: "disks", capacity: { "a.test/disk": 1 } }] };

test("the four scenarios pass, and instance-config says why it is skipped", async () => {
  await configure(usual);
  const scenarios = ["spot-pool", "cluster-class", "node-overlay", "standalone-nodeclaim"];

  const { report } = await home.ends(0, ["test", ...scenarios, "instance-config"]);

  const skipped = {
    scenario: "instance-config",
    outcome: "skipped",
    reason: expect.stringContaining("--runtime kind"),
  };
  expect(report.tests).toHaveLength(11);
  expect(report.tests.filter(({ outcome }) => outcome !== "passed")).toMatchObject([
    skipped,
    skipped,
  ]);
  expect(report.violations).toEqual([]);
});

test("garbage-collection passes", async () => {
  await configure(usual);

  const { report } = await home.ends(0, ["test", "garbage-collection"]);

  expect(outcomes(report)).toEqual(Array(3).fill("passed"));
});

describe("a planted fault turns red", () => {
  async function failing(scenario, exitCode) {
    const { report } = await home.ends(exitCode, ["test", scenario, "--fail-fast"]);
    return report.tests.find(({ outcome }) => outcome === "failed");
  }

  test("spot-pool, with Nodes that are not spot; and the pool still goes", async () => {
    await configure(usual);
    plant(rewriting("capacity-type=spot", "capacity-type=on-demand"));

    const { reason } = await failing("spot-pool", 3);

    expect(reason).toMatch(/capacity-type of spot-pool-\w+: expected 'on-demand' to be 'spot'/);
    expect(reason).not.toContain("And afterwards");
    const management = new Client(home.folder().kubeconfig("management"));
    for (const kind of [kinds.machinePool, kinds.kubemarkMachinePool, kinds.machine, kinds.pod])
      expect(await management.list(kind, notOfNeighbours)).toEqual([]);
  });

  test("cluster-class, with a variable that does not reach the Nodes", async () => {
    await configure(usual);
    plant(rewriting("cpu=2", "cpu=1"));

    expect((await failing("cluster-class", 3)).reason).toContain(
      "the CPUs of the two workers' Nodes",
    );
  });

  test("standalone-nodeclaim, with a kubelet that never starts", async () => {
    await configure(usual);
    plant("echo 'no kubelet today' >&2; exit 1");

    const { reason, evidence } = await failing("standalone-nodeclaim", 3);

    expect(reason).toMatch(/at the step "hollow kubelet".*no kubelet today/);
    expect(evidence).toBeDefined();
  });

  test("standalone-nodeclaim, with a kubelet whose provider ID is wrong", async () => {
    await configure(usual);
    plant('set -- "$@" --provider-id=kubemark://wrong');

    const { reason } = await failing("standalone-nodeclaim", 3);

    expect(reason).toMatch(/at the step "registration".*has kubemark:\/\/wrong/);
  });

  test("node-overlay, with every other shape dearer still", async () => {
    const others = [
      { key: "node.kubernetes.io/instance-type", operator: "NotIn", values: ["c02-a"] },
    ];
    await configure({ overlays: [{ name: "dearer", requirements: others, price: 5000 }] });

    expect((await failing("node-overlay", 1)).reason).toContain("launched while c02-a costs 1000");
  });
});

test("scale passes on a catalogue that a ClusterClass makes", async () => {
  await configure({ clusterClass: true });

  const { report } = await home.ends(0, ["test", "scale", "--nodes=3"]);

  expect(outcomes(report)).toEqual(["passed", "passed", "passed"]);
  const management = new Client(home.folder().kubeconfig("management"));
  const byHand = await management.list(kinds.machineDeployment, "!topology.cluster.x-k8s.io/owned");
  const ours = byHand.filter(({ metadata }) => metadata.namespace === "default");
  expect(ours.map(({ metadata }) => metadata.name)).toEqual(["0-neighbour"]);
});
