import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { kinds } from "../../engine/cluster/objects.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

test("a failure by invariant alone has its time, history, evidence and command", async () => {
  const shapes = [{ name: "only", cpu: 4, memory: "16Gi" }];
  const { open } = await stack.hold({ shapes });
  const claims = ["first", "second"].map((name) => ({
    ...kinds.nodeClaim,
    metadata: { name },
    status: { providerID: "shared" },
  }));
  for (const claim of claims) stack.workload().put(claim);
  for (const claim of claims) stack.workload().remove(claim);

  const { exitCode, report, out } = await open();

  expect([exitCode, report.tests[0].outcome]).toEqual([1, "passed"]);
  const [{ at, seconds, history }] = report.violations;
  expect(at >= report.tests[0].startedAt && seconds <= report.tests[0].seconds).toBe(true);
  expect(history.slice(0, 2)).toMatchObject([
    { verb: "create", object: "NodeClaim/first" },
    { verb: "create", object: "NodeClaim/second" },
  ]);
  const summary = readFileSync(join(out, "summary.md"), "utf8");
  const [, evidence] = /^Evidence: (.*)/m.exec(summary);
  expect(summary).toMatch(/create +NodeClaim\/second: created/);
  expect(readFileSync(join(out, evidence, "history.txt"), "utf8")).toContain(
    "NodeClaim/first: gone",
  );

  // Pasted in another folder, the command gets as far as refusing the one flag that is added.
  const [, command] = /^Reproduce: (.*)/m.exec(summary);
  expect(command).toMatch(/--shapes='\[{"name":"only".* --programs='{"regression-suite"/);
  const pasted = execaSync("sh", ["-c", `${command} --repeat=0`], { cwd: out, reject: false });
  expect(pasted.stderr.match(/^ {2}- \w+/gm)).toEqual(["  - repeat"]);
});

test("a run's logs hold that run alone", async () => {
  const log = (text) => appendFileSync(stack.folder().log("provider"), `${text}\n`);
  log("before");
  const { open } = await stack.hold();
  log("during");

  const { out } = await open();

  expect(readFileSync(join(out, "logs", "provider.log"), "utf8")).toBe("during\n");
});
