import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Client } from "../../engine/cluster/client.ts";
import { projectRoot } from "../../lib/paths.ts";
import { manualDeployment } from "../../lib/settings/shape.ts";
import { patiently } from "../live/support/fixtures.ts";
import { reportIn, useHome } from "../live/support/home.ts";

const home = useHome();
const scenario = (source) =>
  home.write(
    "mine.test.ts",
    `import * as rig from "karpenter-capi-rig/testing";
    import { execSync, spawn } from "node:child_process";
    import { writeFileSync } from "node:fs";
    ${source}`,
  );
const inTest = (body, options = {}) =>
  scenario(`rig.test("it", async (context) => { ${body} }, ${JSON.stringify(options)});`);
const expectOnlyDaemons = () =>
  expect(home.processes()).toHaveLength(Object.keys(home.pids()).length);

async function objects() {
  const clients = ["workload", "management"].map(
    (each) => new Client(home.folder().kubeconfig(each)),
  );
  const all = (await Promise.all(clients.map((client) => client.inventory()))).flat();
  return all.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`).sort();
}

beforeAll(() => home.ensureUp());

test.each([
  ["exits", "spawn('sleep', ['600'], { detached: true }); process.exit(0);", /called process.exit/],
  ["is killed", "process.kill(process.pid, 'SIGKILL');", /ended by SIGKILL/],
  ["never yields", "for (;;);", /did not end within 2 s/],
  ["throws from a timer", "await new Promise(() => setTimeout(() => { throw 1; }));", /uncaught/],
])("a test that %s is named in the report", async (_, body, message) => {
  const { report } = await home.ends(2, ["test", inTest(body, { timeoutSeconds: 2 })]);

  expect(report.error).toMatch(message);
  expect(report.error).toContain(`The test "it" of ${home.path("mine.test.ts")}`);
  expectOnlyDaemons();
});

test("a pass is replaced when the next run's scenario never loads", async () => {
  const { out } = await home.ends(0, ["test", inTest("setInterval(() => {}, 1000);")]);
  const file = scenario("setInterval(() => {}, 1000); await new Promise(() => {});");

  const { exitCode } = await home.rig(["test", file, "--out", out]);

  expect([exitCode, reportIn(out).error]).toEqual([
    2,
    expect.stringMatching(/did not load within/),
  ]);
});

const makeMuch = `
  const { workload, management } = context.world;
  const finalizers = ["shop.test/hold"];
  for (const client of [workload, management]) {
    await client.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop", finalizers }, spec: { finalizers } });
    for (const namespace of ["shop", "kube-system"])
      await client.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "held", namespace, finalizers } });
    await client.create({
      apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: { name: "baskets.shop.test" },
      spec: { group: "shop.test", scope: "Cluster", names: { kind: "Basket", plural: "baskets" },
        versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }] },
    });
    const basket = { apiVersion: "shop.test/v1", kind: "Basket", metadata: { name: "one", finalizers } };
    await rig.waitFor("the CRD", () => client.create(basket).then(() => true, String), { seconds: 30 });
  }
  await rig.createNodePool(context, "shop");
  const { selector, template } = rig.lonePods("db", 1).spec;
  template.metadata.finalizers = finalizers;
  await workload.create({ apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "db", namespace: "default" }, spec: { selector, template } });
  const [node] = await rig.nodesUnder(context, 1);
  await workload.patch(rig.kinds.node, node, { metadata: { finalizers: [...node.metadata.finalizers, ...finalizers] } });`;

test("all that a test made is removed, at once or by the run after a killed one", async () => {
  const before = await objects();

  await home.ends(0, ["test", inTest(makeMuch)]);
  await patiently(objects).toEqual(before);

  const { child, done } = home.start([
    "test",
    inTest(`${makeMuch} writeFileSync("made", ""); for (;;);`),
  ]);
  await patiently(() => existsSync(home.path("made"))).toBe(true);
  child.kill("SIGKILL");
  await done;
  await home.ends(0, ["test", "standalone-nodeclaim"]);
  await patiently(objects).toEqual(before);
});

test("nothing of a machine that the platform made passes for the test's", async () => {
  const file = inTest(`
    const { adopt, readNote } = await import(${JSON.stringify(join(projectRoot, "engine/run/adoption.ts"))});
    const { management, machineDeployments, nodes } = context.world;
    const manual = machineDeployments.list().find(({ metadata }) => metadata.name === "${manualDeployment}");
    await management.patch(rig.kinds.machineDeployment, manual, { spec: { replicas: 1 } });
    await rig.waitFor("a Node", () => nodes.list().some((node) => rig.hasCondition(node, "Ready")) || "none", { seconds: 120 });
    const adopted = await adopt(context, readNote(context));
    rig.expect(adopted.map(({ object }) => object.kind).join()).toBe("");`);

  await home.ends(0, ["test", file]);
});

test("rig run destroys its stack after a test has ended the process", async () => {
  await home.succeeds(["destroy"]);
  const file = scenario(
    `rig.test("fails", () => rig.expect(1).toBe(2)); rig.test("exits", () => process.exit(0));`,
  );

  const { report } = await home.ends(2, ["run", "--tests", file]);

  expect(report.tests.map(({ outcome }) => outcome)).toEqual(["failed", "not-run"]);
  home.expectNothingLeft();
});
