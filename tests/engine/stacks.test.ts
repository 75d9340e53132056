import { appendFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { binaryCopy } from "../../components/plugin/handlers/binary-copy.ts";
import { kinds } from "../../engine/cluster/objects.ts";
import { nodePool } from "../../engine/steps/builders.ts";
import { inspectBinary } from "../../lib/slots/binary.ts";
import { readSlots } from "../../lib/stack/resolved.ts";
import { reportIn } from "../live/support/home.ts";
import { refusal } from "../unit/support/errors.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();
const onTwoStacks = { repeat: 2, parallel: 2 };

test("specs are spread over worker stacks, which are removed, and whose logs are kept", async () => {
  const { open, waiting } = await stack.hold(onTwoStacks);
  await waiting().toBe(2);

  const { exitCode, report, out } = await open();

  expect(exitCode).toBe(0);
  expect(report.tests.map((each) => each.stack)).toEqual(["dev", "worker-1"]);
  expect(stack.folder().workerStacks()).toEqual([]);
  expect(existsSync(join(out, "logs/workers/worker-1/provider.log"))).toBe(true);
});

test.each([
  ["binary", "\x7fELF first"],
  ["script", "#!/bin/sh\n# first"],
])("after a rebuild, a worker still runs the %s that the report names", async (_, first) => {
  const path = stack.path("controller");
  writeFileSync(path, first, { mode: 0o755 });
  const { binary } = await inspectBinary("provider", path, "linux");
  binaryCopy.create({ source: path, sha256: binary.sha256, path: stack.folder().copyOf(binary) });
  const slots = readSlots(stack.folder());
  slots.provider.executable = binary;
  writeFileSync(stack.folder().slots, JSON.stringify(slots));
  writeFileSync(path, `${first}, rebuilt`);

  const { open, waiting } = await stack.hold(onTwoStacks);
  await waiting().toBe(2);
  await open();

  const { executable } = stack.stacks.create.mock.calls[0][2].slots.provider;
  expect(readFileSync(executable.path, "utf8")).toBe(first);
});

test("a binary that changes between its hash and its copy is refused", async () => {
  const inputs = {
    source: stack.write("controller", "new"),
    sha256: "old",
    path: stack.path("a/b"),
  };

  expect(await refusal(() => binaryCopy.create(inputs))).toContain("changed as it was read");
  expect(binaryCopy.exists(inputs)).toBe(false);
});

test("after a panic, the next test gets a fresh stack", async () => {
  const { open } = await stack.hold({ repeat: 2 });
  appendFileSync(stack.folder().log("provider"), "Observed a panic\n");

  const { report } = await open();

  expect(report.tests.map((each) => each.stack)).toEqual(["dev", "worker-1"]);
});

test("a second run on a stack is refused, and leaves the first and its report alone", async () => {
  const out = stack.path("out");
  const { open } = await stack.hold({ out });
  const before = reportIn(out);

  const message = await refusal(() => stack.run({ focus: "passes", out }));

  expect(message).toContain(`Stack dev is being tested by process ${process.pid}`);
  expect(reportIn(out)).toEqual(before);
  expect((await open()).exitCode).toBe(0);
  expect((await stack.run({ focus: "passes" })).exitCode).toBe(0);
});

test("the lock of a run that was killed stops no other", async () => {
  symlinkSync(`${process.pid}-00000000`, stack.folder().testLock);

  expect((await stack.run({ focus: "passes" })).exitCode).toBe(0);
});

test.each([
  ["an untainted node", { ...kinds.node, metadata: { name: "open" } }, "kubectl taint node open"],
  ["a NodePool", nodePool("mine"), "has the NodePool mine"],
])(
  "%s in an existing cluster is named before any spec, and left alone",
  async (_, object, remedy) => {
    stack.workload().put(object);

    const { exitCode, report } = await stack.run({}, { stack: { isExistingCluster: true } });

    expect([exitCode, report.error]).toEqual([3, expect.stringContaining(remedy)]);
    expect(stack.workload().objects).toEqual([object]);
  },
);

test("a kind that the suite cleans up and the cluster lacks is named before any spec", async () => {
  stack.workload().unserved = ["NodeOverlay"];

  const { exitCode, report } = await stack.run();

  expect(exitCode).toBe(3);
  expect(report.error).toContain(
    "The suite cleans up NodeOverlay (karpenter.sh/v1alpha1), which is not served",
  );
});
