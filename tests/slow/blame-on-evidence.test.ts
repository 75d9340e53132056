import { beforeEach, expect, test } from "vitest";
import { useHome } from "../live/support/home.ts";

const home = useHome();

beforeEach(() => home.ensureUp());

test("a launch outlasts a stop of Cluster API that is longer than its deadline", async () => {
  const scenario = home.write(
    "stalled.test.ts",
    `import { Claims, test } from "karpenter-capi-rig/testing";
    test("launches", async (context) => {
      const claims = await Claims.of(context);
      process.kill(${home.pids()["cluster-api"]}, "SIGSTOP");
      setTimeout(() => process.kill(${home.pids()["cluster-api"]}, "SIGCONT"), 35_000);
      await claims.create("patient");
      await claims.initialized("patient", 10);
    });`,
  );

  const { all } = await home.ends(0, ["test", scenario]);

  expect(all).toMatch(/the platform stalled.*cluster-api for 3\d s/);
});

test("a Machine that the test scales away is no loss of the provider's", async () => {
  const scenario = home.write(
    "ordered.test.ts",
    `import { Claims, plainShape, setReplicas, test, waitFor } from "karpenter-capi-rig/testing";
    test("scales down", async (context) => {
      const { world, signal } = context;
      await (await Claims.of(context)).launch("doomed");
      // The reference provider would put the replicas back.
      await context.faults.provider.kill();
      await setReplicas(world, plainShape(context).name, 0);
      await waitFor("no Machine", () => world.machines.list().length === 0 || "one", { seconds: 60, signal });
    });`,
  );

  const { report } = await home.ends(0, ["test", scenario]);

  expect(report.violations).toEqual([]);
  expect(report.record.tests[0].writes).toContainEqual(
    expect.objectContaining({ actor: "cluster-api", kind: "Machine", deleted: true }),
  );
});
