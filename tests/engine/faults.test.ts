import { appendFileSync, rmSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { kinds, owned } from "../../engine/cluster/objects.ts";
import { silent } from "../../engine/run/progress.ts";
import { nodeClass } from "../../engine/steps/builders.ts";
import { CheckFailed, RigError } from "../../lib/errors.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { waitFor } from "../../lib/wait.ts";
import { reportIn } from "../live/support/home.ts";
import { hurry, useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

/** Runs one test with this body, and returns its result with the fault that decides the run. */
async function outcomeOf(body, options = {}) {
  const { tests, fault } = await stack.runOwn([{ body, ...options }]);
  return { ...tests[0], decides: fault };
}

const throwing = (error) => () => Promise.reject(error);
const overflow = () => 1 + overflow();
const never = () => waitFor("a node", () => "none", { seconds: 0 });

describe("whose fault a failed test is", () => {
  test.each([
    ["a failed assertion", "provider", async () => expect(1).toBe(2)],
    ["a wait that times out", "provider", never],
    ["an API server's TLS timeout", "host", throwing(new Error("net/http: TLS handshake timeout"))],
    ["a check that quotes such words", "provider", throwing(new CheckFailed("ImagePullBackOff"))],
    ["a lost connection", "rig", throwing(new Error("socket hang up"))],
    ["a stack overflow", "rig", async () => overflow()],
    ["a thrown value that is no error", "rig", throwing("oops")],
  ])("%s is the %s's", async (_, fault, body) => {
    expect(await outcomeOf(body)).toMatchObject({ outcome: "failed", fault, decides: fault });
  });

  test("only a timeout has the host's load", async () => {
    expect((await outcomeOf(never)).loadPerCore).toBeGreaterThanOrEqual(0);
    expect((await outcomeOf(throwing(new CheckFailed("no")))).loadPerCore).toBeUndefined();
  });

  test("a test of the platform never blames the provider", async () => {
    expect(await outcomeOf(never, { subject: "platform" })).toMatchObject({ decides: "rig" });
  });

  test("evidence that cannot be saved is the rig's, though a check failed", async () => {
    const result = await outcomeOf(async ({ evidence }) => {
      rmSync(evidence.file(""), { recursive: true });
      appendFileSync(evidence.path, "a file in the folder's place");
      await never();
    });

    expect(result).toMatchObject({ decides: "rig", reason: expect.stringContaining("a node") });
  });

  test("with no provider installed, scale's failure is the rig's", async () => {
    hurry();

    const { exitCode, report } = await stack.run(
      { tests: "scale" },
      { stack: { subject: undefined } },
    );

    expect(exitCode).toBe(3);
    expect(report.tests.map(({ outcome }) => outcome)).toEqual(["failed", "skipped", "skipped"]);
  });

  test.each([
    ["that the rig started", 1, {}],
    ["that the user may not have started", 3, { components: [] }],
  ])("silence from a provider %s exits %d", async (_, expected, description) => {
    stack.workload().reconcile = () => undefined;
    hurry();

    const { exitCode, report } = await stack.run({}, { stack: description });

    expect(exitCode).toBe(expected);
    expect(report.tests[0].reason).toContain("mark a ClusterAPINodeClass Ready");
  });

  test.each([
    ["provider", 1, undefined],
    ["cluster-api", 3, "rig"],
  ])("a crash of %s ends the spec at once, and exits %d", async (component, expected, blame) => {
    const { done } = await stack.hold();

    stack.kill(component);

    const { exitCode, report } = await done;
    expect([exitCode, report.tests[0].blame]).toEqual([expected, blame]);
    expect(report.violations).toMatchObject([{ invariant: "controller-crash", component }]);
  });
});

describe("a clean-up that fails", () => {
  const leaving =
    (object) =>
    async ({ world }) => {
      await world.workload.create({
        ...object,
        metadata: { ...object.metadata, finalizers: ["a.test/hold"] },
      });
      hurry();
    };

  test("fails the test, and names the finalizer", async () => {
    const { reason, ...result } = await outcomeOf(leaving(nodeClass("stuck")));

    expect(result).toMatchObject({
      outcome: "failed",
      decides: "provider",
      evidence: expect.any(String),
    });
    expect(reason).toMatch(
      /clean-up failed.*ClusterAPINodeClass stuck is still there, held by a.test\/hold/,
    );
  });

  test("is not the provider's fault for a kind that it does not finalize", async () => {
    const stuck = owned({ ...kinds.deployment, metadata: { name: "stuck" } });

    expect(await outcomeOf(leaving(stuck))).toMatchObject({ outcome: "failed", decides: "rig" });
  });
});

describe("a run that ends early", () => {
  test("has no pass on disk meanwhile, and says that it was interrupted", async () => {
    const { out } = await stack.run({ focus: "passes" });
    const interrupt = new AbortController();
    const { done } = await stack.hold({ out }, { signal: interrupt.signal });
    expect(reportIn(out)).toMatchObject({ verdict: "error", error: "The tests did not finish." });

    interrupt.abort(new RigError("Interrupted by SIGINT."));

    expect((await done).exitCode).toBe(3);
    expect(reportIn(out)).toMatchObject({
      error: "Interrupted by SIGINT.",
      tests: [{ outcome: "not-run" }],
    });
  });

  test("says that it timed out", async () => {
    const { exitCode, out } = await stack.run({ focus: "waits", timeout: 0.02 });

    expect(exitCode).toBe(3);
    expect(reportIn(out).error).toContain("--timeout");
    expect(reportIn(out).tests).toMatchObject([{ outcome: "not-run" }]);
  });

  test("on a full disk says so with no stack trace, and leaves no pass", async () => {
    const { open } = await stack.hold();
    const { write } = OutFolder.prototype;
    vi.spyOn(OutFolder.prototype, "write").mockImplementation(function (file, content) {
      if (file === "report.html") throw new Error("ENOSPC: no space left on device, write");
      write.call(this, file, content);
    });

    const { exitCode, report, out } = await open();

    expect([exitCode, report.fault, reportIn(out).verdict]).toEqual([3, "host", "error"]);
    expect(report.error).toMatch(/^The disk is full\..*\n.*ENOSPC.*write$/);
  });
});

test("a violation is told while its test still runs", async () => {
  const violated = vi.fn();
  const { open } = await stack.hold({}, { progress: { ...silent, violated } });

  appendFileSync(stack.folder().log("provider"), "Observed a panic: nil map\n");

  await expect
    .poll(() => violated.mock.calls, { timeout: 30_000 })
    .toMatchObject([[{ invariant: "controller-crash" }]]);
  expect((await open()).exitCode).toBe(1);
});
