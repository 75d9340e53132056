import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { nodePool } from "../../engine/steps/builders.ts";
import { readSlots } from "../../lib/stack/resolved.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

const blamed = (body, settings) => stack.runOwn([{ body }], { blame: true, ...settings });

test("both providers are rerun in turn, with the same NodePool, and the counts are shown", async () => {
  const pool = nodePool("mine", {});
  const turns = [];

  const { tests, control } = await blamed(
    async ({ stack: { stack: name, subject }, selection }) => {
      turns.push([name, selection.defaults.nodePool]);
      expect(subject.selfTest).toBe(true);
    },
    { defaultNodepool: stack.write("pool.yaml", stringify(pool)), providerArgs: ["--mine"] },
  );

  const round = [
    ["worker-1", pool],
    ["control-1", pool],
  ];
  expect(turns).toEqual([["dev", pool], ...round, ...round, ...round]);
  expect(tests).toMatchObject([
    { blame: "provider", blameReason: "Failed 3 of 3; control 0 of 3." },
  ]);
  expect(control.differences).toEqual(["it runs without --mine"]);
});

test("a failure that does not recur is not blamed on the provider", async () => {
  const { tests } = await blamed(async ({ stack: { stack: name } }) =>
    expect(name).not.toBe("dev"),
  );

  expect(tests).toMatchObject([{ blame: "unknown", fault: "rig" }]);
});

test("a violation gets a control too", async () => {
  const { violations } = await blamed(async ({ stack: { subject }, folder }) => {
    if (!subject.selfTest) appendFileSync(folder.log("provider"), "Observed a panic\n");
  });

  expect(violations).toMatchObject([
    { blame: "provider", blameReason: "Failed 3 of 3; control 0 of 3." },
  ]);
});

test("the control is the same stack, with the same gates and kubelets", async () => {
  const { exitCode, report } = await stack.run({ focus: "fails", blame: true });

  const [name, , { slots }] = stack.stacks.create.mock.calls[0];
  expect(name).toBe("control-1");
  expect(slots.provider.subject).toMatchObject({
    selfTest: true,
    awaitNodeLabels: false,
    featureGates: {
      NodeRepair: true,
      NodeOverlay: false,
      StaticCapacity: false,
      CapacityBuffer: false,
    },
  });
  expect({ ...slots, provider: 0 }).toEqual({ ...readSlots(stack.folder()), provider: 0 });
  expect([exitCode, report.tests[0].blame]).toEqual([3, "rig"]);
});

test("against runs both providers three times, and judges only the first", async () => {
  const { exitCode, report, out } = await stack.run({ focus: "passes", against: "self-test" });

  expect(exitCode).toBe(0);
  expect(report.tests.map(({ round, stack: name }) => [round, name])).toEqual(
    [1, 2, 3].map((n) => [n, "dev"]),
  );
  expect(report.comparison.with.name).toBe("reference-provider");
  expect(readdirSync(join(out, "logs/tests/against"))).toHaveLength(3);
  expect(stack.folder().workerStacks()).toEqual([]);
});

test("a second provider that does not start is no verdict on the first", async () => {
  stack.stacks.create.mockRejectedValue(
    Object.assign(new Error("provider exited"), { fault: "provider" }),
  );

  const { exitCode, report } = await stack.run({ focus: "passes", against: "self-test" });

  expect([exitCode, report.error]).toEqual([3, expect.stringContaining("did not start")]);
});
