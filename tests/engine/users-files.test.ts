import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { kinds } from "../../engine/cluster/objects.ts";
import { commandTest } from "../../engine/run/command.ts";
import { runTests } from "../../engine/run/runner.ts";
import { guarded } from "../../engine/run/user-test.ts";
import { nodeClass, nodePool } from "../../engine/steps/builders.ts";
import { startTime } from "../../lib/host/process-table.ts";
import { oneOf } from "../../lib/kubernetes/selectors.ts";
import { memberLabel } from "../../lib/settings/shape.ts";
import { zone } from "../../lib/settings/shape.ts";
import { outcomesOf } from "../live/support/home.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

async function resultOf(definition) {
  return (await stack.runOwn([definition])).tests[0];
}

describe("a test of the user's", () => {
  const own = (body, more) =>
    resultOf(guarded({ name: "it", body, ...more }, import.meta.filename));

  test.each([
    [
      "throws an Error",
      "provider",
      /^no node\nAt .*users-files.test.ts:\d+/,
      async () => {
        throw new Error("no node");
      },
    ],
    ["has a slip", "input", /has a mistake. TypeError/, async ({ wrld }) => wrld.nodes],
    ["hangs", "input", /within 0.5 s/, () => new Promise(() => undefined)],
  ])("that %s is the fault of the %s", async (_, fault, reason, body) => {
    expect(await own(body, { timeoutSeconds: 0.5 })).toMatchObject({
      fault,
      reason: expect.stringMatching(reason),
    });
  });

  test("that skips is skipped", async () => {
    expect(await own(async ({ unsupported }) => unsupported("no spot"))).toMatchObject({
      outcome: "skipped",
      unsupported: true,
    });
  });

  const made = (apiVersion, kind, name, manager, more) => ({
    apiVersion,
    kind,
    metadata: { name, uid: name, managedFields: manager ? [{ manager }] : [], ...more },
    spec: {},
  });
  const heldBy = (manager, finalizer) => ({
    finalizers: [finalizer],
    managedFields: [
      { manager, fieldsV1: { "f:metadata": { "f:finalizers": { [`v:"${finalizer}"`]: {} } } } },
    ],
  });
  const under = (uid) => ({ ownerReferences: [{ uid, controller: true }] });
  const namesIn = ({ objects }) => objects.map(({ metadata }) => metadata.name);
  const kubernetes = "kube-controller-manager";

  test("has whatever it made removed from both clusters, and nothing of a controller's", async () => {
    stack.workload().put(made("apps/v1", "DaemonSet", "agent", "kubectl-create"));
    const inWorkload = [
      made("v1", "Namespace", "shop"),
      made("apps/v1", "StatefulSet", "db", "e2e.test"),
      made("v1", "Pod", "db-0", "", { ...under("db"), ...heldBy(kubernetes, "shop.test/hold") }),
      made("v1", "PersistentVolumeClaim", "data-db-0", kubernetes),
      made("shop.test/v1", "Basket", "basket", "", heldBy("python", "shop.test/hold")),
      made("coordination.k8s.io/v1", "Lease", "lock", "kubectl-create"),
      made("coordination.k8s.io/v1", "Lease", "leader", "karpenter"),
      made("v1", "ServiceAccount", "default"),
      made("v1", "Pod", "agent-x", kubernetes, under("agent")),
    ];
    const inManagement = [
      made("v1", "ConfigMap", "notes", "kubectl-create"),
      made(kinds.kubemarkMachineTemplate.apiVersion, "KubemarkMachineTemplate", "own", "curl"),
      made("v1", "Secret", "credentials", "kubemark-controller"),
      made("v1", "ConfigMap", "providers-state", "karpenter"),
    ];

    const { outcome, reason } = await own(async () => {
      for (const object of inWorkload) stack.workload().put(object);
      for (const object of inManagement) stack.management().put(object);
    });

    expect(outcome, reason).toBe("passed");
    expect(namesIn(stack.workload())).toEqual(["agent", "leader", "default", "agent-x"]);
    expect(namesIn(stack.management())).toEqual(["credentials", "providers-state"]);
  });

  test("that was stopped is cleaned up after by the next run, which spares what came later", async () => {
    const stop = new AbortController();
    const body = async ({ world }) => {
      await world.workload.create({ ...kinds.nodePool, metadata: { name: "unmarked" } });
      stop.abort(new Error("Interrupted."));
      await new Promise(() => undefined);
    };
    const request = await stack.request({ tests: "scale" }, { signal: stop.signal });
    await runTests([{ scenario: "mine.ts", ...guarded({ name: "it", body }) }], request);
    const later = { creationTimestamp: new Date(Date.now() + 60_000) };
    stack.workload().put(made("v1", "ConfigMap", "by-hand", "kubectl-create", later));
    expect(namesIn(stack.workload())).toContain("unmarked");

    const { outcome } = await resultOf({ name: "built in", body: async () => undefined });

    expect([outcome, namesIn(stack.workload())]).toEqual(["passed", ["by-hand"]]);
  });

  test("has even its unmarked objects removed, and no others", async () => {
    const object = (name) => ({ ...kinds.deployment, metadata: { name, uid: name } });
    stack.workload().put(object("earlier"));

    const { outcome } = await own(({ world }) => world.workload.create(object("new")));

    expect([outcome, stack.workload().list("Deployment")]).toEqual(["passed", [object("earlier")]]);
  });
});

describe("a command", () => {
  const lines = [];
  const exec = (...words) => resultOf(commandTest(words, (line) => lines.push(line)));

  test("gets both kubeconfigs, and does not wait for what it leaves running", async () => {
    const { outcome } = await exec(
      "sh",
      "-c",
      'sleep 600 & echo "$KUBECONFIG $MANAGEMENT_KUBECONFIG"',
    );

    expect(outcome).toBe("passed");
    expect(lines.at(-1)).toBe(
      ["workload", "management"].map((each) => stack.folder().kubeconfig(each)).join(" "),
    );
  });

  test("has a child in another session ended, and is not held by one that it cannot find", async () => {
    const leave = `const start = (env) => require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit", env });
      console.log(start(process.env).pid, start({ PATH: process.env.PATH }).pid);
      process.exit(0);`;

    const { outcome } = await exec(process.execPath, "-e", leave);

    const [marked, unmarked] = lines
      .at(-1)
      .split(" ")
      .map((pid) => Number(stripVTControlCharacters(pid)));
    process.kill(unmarked);
    expect([outcome, startTime(marked)]).toEqual(["passed", undefined]);
  });

  test("that names a failure long before its end has that quoted too", async () => {
    const { reason } = await exec("sh", "-c", "echo '--- FAIL: TestOne'; seq 50; exit 1");

    expect(reason).toMatch(/status 1.\n--- FAIL: TestOne\n41\n/);
  });

  test("that fails is quoted, and one that is missing is bad input", async () => {
    expect(await exec("sh", "-c", "echo no node >&2; exit 4")).toMatchObject({
      fault: "provider",
      reason: "The command ended with status 4.\nno node",
    });
    expect(await exec("no-such-program")).toMatchObject({ fault: "input" });
  });
});

describe("the user's NodeClass and NodePool", () => {
  const runWith = (setting, object) =>
    stack.run({ focus: "passes", [setting]: stack.write("mine.yaml", stringify(object)) });
  const selecting = { scalableResourceSelector: { matchLabels: { team: "staging" } } };

  test.each([
    [
      "defaultNodeclass",
      { ...nodeClass("a"), kind: "OtherNodeClass" },
      "does not serve the kind OtherNodeClass",
    ],
    [
      "defaultNodeclass",
      { ...nodeClass("a"), spec: selecting },
      `These labels exist: ${memberLabel}=, team=live`,
    ],
    ["defaultNodepool", nodePool("a", { requirements: [oneOf(zone, "mars")] }), `${zone} In mars`],
    [
      "defaultNodepool",
      nodePool("a", { requirements: [{ key: zone, operator: "in" }] }),
      '[2].operator is "in"',
    ],
    [
      "defaultNodepool",
      nodePool("a", { taints: [{ key: "gpu", effect: "NoSchedule" }] }),
      "the taint gpu",
    ],
  ])("a mistake in %s is bad input, before any test: %#", async (setting, object, message) => {
    stack.workload().unserved.push("OtherNodeClass");
    const labels = { [memberLabel]: "", team: "live" };
    stack
      .management()
      .put({ ...kinds.machineDeployment, metadata: { name: "c02-a", labels }, spec: {} });

    const { exitCode, report } = await runWith(setting, object);

    expect([exitCode, outcomesOf(report)]).toEqual([2, { "Sample passes": "not-run" }]);
    expect(report.error).toContain(message);
  });

  test("lose the server's fields, and go into a scenario's own", async () => {
    const metadata = { name: "saved", resourceVersion: "296", uid: "1" };
    const template = {
      metadata: { labels: { team: "live" } },
      spec: { requirements: [oneOf(zone, "zone-b")] },
    };
    const file = stack.write(
      "saved.yaml",
      stringify({
        kind: "List",
        items: [
          { ...kinds.nodeClass, metadata, spec: selecting, status: {} },
          { ...kinds.nodePool, metadata, spec: { template, limits: { cpu: 1 } } },
        ],
      }),
    );
    const { defaults } = (await stack.request({ defaultNodeclass: file, defaultNodepool: file }))
      .selection;

    expect(defaults.nodeClass).toEqual({
      ...kinds.nodeClass,
      metadata: { name: "saved" },
      spec: selecting,
    });
    expect(nodeClass("scale", defaults)).toMatchObject({
      metadata: { name: "scale" },
      spec: selecting,
    });
    expect(nodePool("scale", {}, defaults).spec).toMatchObject({ template, limits: undefined });
  });
});
