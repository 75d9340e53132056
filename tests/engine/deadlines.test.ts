import { appendFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { kinds } from "../../engine/cluster/objects.ts";
import { problems } from "../../engine/report/problems.ts";
import { silent } from "../../engine/run/progress.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { allow, waitFor } from "../../lib/wait.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

vi.mock("../../lib/host/usage.ts", async (original) => ({
  ...(await original()),
  startPressureGauge: () => () => 0,
}));

const signalClusterApi = (signal) =>
  process.kill(new Daemons(stack.folder()).running("cluster-api").pid, signal);

test.each([
  ["cluster-api", () => signalClusterApi("SIGSTOP"), () => signalClusterApi("SIGCONT")],
  [
    "the rig's watch of Machines",
    () => stack.management().brokenWatches.push({ kind: "Machine", message: "Forbidden" }),
    () => stack.management().brokenWatches.pop(),
  ],
])("a deadline stands still while %s is stalled", async (what, stall, resume) => {
  async function body() {
    stall();
    const until = Date.now() + 3000;
    await waitFor("a node", () => Date.now() > until || "none", { seconds: 2 }).finally(resume);
  }

  const { exitCode, record } = await stack.runOwn([{ body }]);

  expect(exitCode).toBe(0);
  expect(record.tests[0].health.outages).toContainEqual(expect.objectContaining({ what }));
});

/** Leaks a Machine, and waits a second for it to go. `onNotice` gets it once the rig has said so. */
async function leaking(settings, onNotice = () => undefined) {
  const machine = { ...kinds.machine, metadata: { name: "m" }, spec: { providerID: "id" } };
  let isTold = false;
  const notice = (text) => (isTold ||= /^Suspected leak.*Machine\/m/.test(text));
  async function body({ world }) {
    stack.management().put(machine);
    await allow(() => isTold, { seconds: 60 });
    const timer = setTimeout(onNotice, 2500, machine);
    await waitFor("no Machine", () => world.machines.list().length === 0 || "one", {
      seconds: 1,
    }).finally(() => {
      clearTimeout(timer);
      stack.management().remove(machine);
    });
  }
  return stack.runOwn([{ body }], settings, { progress: { ...silent, notice } });
}

test("a provider that collects a Machine after the wait's deadline passes", async () => {
  expect((await leaking({}, (machine) => stack.management().remove(machine))).exitCode).toBe(0);
});

test("one that has not by --leak-timeout fails", async () => {
  const { exitCode, record } = await leaking({ leakTimeout: 1 });

  expect([exitCode, record.tests[0].errors[0].unclaimed]).toEqual([1, ["Machine/m"]]);
});

test("a known leak is not waited out", async () => {
  const file = stack.write("a.yaml", "bugs: [{ name: a, reason: b, shownBy: [mine.ts] }]");

  const { exitCode, record } = await leaking({ expect: file, leakTimeout: 3600 });

  expect([exitCode, record.tests[0].errors[0].suspected]).toEqual([0, true]);
});

test("a spec is interrupted at its deadline, and says where it was", async () => {
  const { exitCode, report } = await stack.run({ focus: "waits", specTimeout: 0.03 });

  expect([exitCode, report.tests[0].reason]).toEqual([
    1,
    expect.stringMatching(/^Not done after 2 s .* It was waiting/),
  ]);
});

test("a data race in the provider's log is a crash", async () => {
  const race =
    "WARNING: DATA RACE\nWrite at 0x00c by goroutine 7:\n  main.launch()\n      /src/main.go:12 +0x1\n";

  const { exitCode, violations } = await stack.runOwn([
    { body: async ({ folder }) => appendFileSync(folder.log("provider"), race) },
  ]);

  expect(exitCode).toBe(1);
  expect(violations).toMatchObject([
    {
      invariant: "controller-crash",
      cause: "data-race",
      frames: ["main.launch at src/main.go:12"],
    },
  ]);
});

test("a panic that ends the provider is one crash", async () => {
  const panic = "panic: boom\nmain.launch()\n\t/src/main.go:12 +0x1\n";
  async function body({ folder, signal }) {
    const daemons = new Daemons(folder);
    stack.kill("provider");
    // With no await, no look comes between the exit and its last words.
    const deadline = Date.now() + 30_000;
    while (daemons.running("provider")) expect(Date.now(), "its end").toBeLessThan(deadline);
    appendFileSync(folder.log("provider"), panic);
    await allow(() => false, { seconds: 30, signal });
  }

  const { violations } = await stack.runOwn([{ body }]);

  expect(violations).toMatchObject([
    { cause: "exited", frames: ["main.launch at src/main.go:12"] },
  ]);
});

test("a timeout quotes the error that the provider kept logging", async () => {
  const line = `${JSON.stringify({ level: "ERROR", error: "no such Machine" })}\n`;
  async function body({ folder }) {
    appendFileSync(folder.log("provider"), line.repeat(2));
    await waitFor("a node", () => "none", { seconds: 1 });
  }

  const report = await stack.runOwn([{ body }]);

  expect(problems(report)[0].detail).toContain("The provider kept logging: no such Machine");
});
