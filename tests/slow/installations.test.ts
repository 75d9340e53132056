import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Client } from "../../engine/cluster/client.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { nodeClass, nodePool } from "../../engine/steps/builders.ts";
import { rbacIn } from "../../lib/kubernetes/rbac.ts";
import { goRoot } from "../../lib/toolchain/versions.ts";
import { providerCheckout } from "../live/support/checkout.ts";
import { notOfNeighbours, patiently } from "../live/support/fixtures.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const outcomes = ({ tests }) => tests.map(({ outcome }) => outcome);
const clientOf = (cluster) => new Client(home.folder().kubeconfig(cluster));

test("every feature that the reference provider has works", async () => {
  const { report } = await home.ends(0, ["run", "--tests=features"]);

  expect(report.features.filter(({ status }) => status !== "works")).toMatchObject([
    { name: "other-namespaces", status: "untested" },
    { name: "template-capacity", status: "unsupported" },
  ]);
  expect(report.features).toHaveLength(19);
});

describe("the provider's account in the management cluster", () => {
  const ownRbac = join(goRoot, "cmd", "reference-provider", "manifests", "rbac.yaml");
  const templates = kinds.kubemarkMachineTemplate;

  test("has its cluster-wide rules of any group, or else just those of --management-rbac", async () => {
    const { path } = await providerCheckout(home.path("provider"));
    const own = rbacIn(ownRbac);
    const rule = {
      apiGroups: [templates.apiVersion.split("/")[0]],
      resources: ["*"],
      verbs: ["list"],
    };
    const items = own.map((each) =>
      each.kind === "ClusterRole" ? { ...each, rules: [...each.rules, rule] } : each,
    );
    const wider = home.write("wider.yaml", stringify({ kind: "List", items }));
    const flags = ["--stack=rbac", `--provider=${path}`, `--rbac=${wider}`];
    const listAsProvider = () =>
      new Client(home.folder("rbac").kubeconfig("provider-management")).list(templates);

    await home.ends(0, ["up", ...flags, "--until=karpenter"]);
    expect(await listAsProvider()).not.toEqual([]);

    const only = [`--management-rbac=${ownRbac}`, "--until=tests", "--tests=standalone-nodeclaim"];
    await home.ends(0, ["up", ...flags, ...only]);
    await expect(listAsProvider()).rejects.toThrow(/forbidden/i);
    await home.succeeds(["destroy", "--stack=rbac"]);
  });
});

describe("one cluster, with shapes from a file", () => {
  const taint = { key: "nvidia.com/gpu", value: "present", effect: "NoSchedule" };
  const shapes = [
    { name: "other", cpu: 2, memory: "4Gi" },
    { name: "team", cpu: 4, memory: "16G", labels: { "a.test/team": "a" }, reserved: { cpu: 1 } },
    {
      name: "gpu.large",
      cpu: "7500m",
      memory: "32Gi",
      ephemeralStorage: "400Gi",
      maxPods: 58,
      min: 1,
      reserved: { cpu: "500m", memory: "2Gi" },
      resources: { "nvidia.com/gpu": 2 },
      labels: { "a.test/accelerator": "model-x" },
      taints: [taint],
    },
  ];
  const ensureUp = () =>
    home.ensureUp("--single-cluster", `--shapes=${home.write("shapes.yaml", stringify(shapes))}`);
  const selecting = (matchLabels) => {
    const object = { ...nodeClass("mine"), spec: { scalableResourceSelector: { matchLabels } } };
    return `--default-nodeclass=${home.write("class.yaml", stringify(object))}`;
  };

  test("a shape's minimum has a Node with all that the shape declares", async () => {
    await ensureUp();
    const workload = clientOf("workload");

    await patiently(() => workload.list(kinds.node)).toMatchObject([
      {
        metadata: { labels: { "a.test/accelerator": "model-x" } },
        spec: { taints: expect.arrayContaining([taint]) },
        status: {
          capacity: { cpu: "7500m", memory: "32Gi", "ephemeral-storage": "400Gi", pods: "58" },
          allocatable: { cpu: "7", memory: "30Gi", "nvidia.com/gpu": "2" },
        },
      },
    ]);
    expect(await workload.list(kinds.machine, notOfNeighbours)).toHaveLength(1);
  });

  test("scale passes, on the shapes that the user's NodeClass selects", async () => {
    await ensureUp();
    const launched = new Set();
    const ended = new AbortController();
    const claims = await clientOf("workload").watch(kinds.nodeClaim, ended.signal);
    claims.onChange(
      ({ status }) => status?.capacity && launched.add(status.capacity.memory),
      ended.signal,
    );

    const flags = ["--nodes=3", selecting({ "a.test/team": "a" })];
    const { report } = await home.ends(0, ["test", "scale", ...flags]).finally(() => ended.abort());

    expect(outcomes(report)).toEqual(["passed", "passed", "skipped"]);
    expect([...launched]).toEqual(["16G"]);
  });

  test("a NodeClass or a NodePool that cannot work is the user's fault", async () => {
    await ensureUp();
    const pool = home.write("pool.yaml", stringify(nodePool("mine", { expireAfter: "30 days" })));

    const ofClass = await home.ends(2, ["test", "scale", selecting({ "a.test/team": "b" })]);
    const ofPool = await home.ends(2, ["test", "scale", `--default-nodepool=${pool}`]);

    expect(ofClass.all).toMatch(/selects no MachineDeployment.*a\.test\/team=a/);
    expect(ofPool.all).toContain("spec.template.spec.expireAfter");
  });

  test("exec gives a command both kubeconfigs, and takes its status for the result", async () => {
    await ensureUp();
    const known = `--expect=${home.write("known.yaml", "formatVersion: 3\nbugs: []\n")}`;
    const exec = (script) => home.rig(["exec", known, "--", "sh", "-c", script]);

    const passing = await exec('test -s "$KUBECONFIG" && test -s "$MANAGEMENT_KUBECONFIG"');
    const failing = await exec("echo no luck; exit 7");

    expect(passing.exitCode, passing.all).toBe(0);
    expect(failing.exitCode, failing.all).toBe(1);
    expect(failing.all).toContain("ended with status 7");
  });
});
