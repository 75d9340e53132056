import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { phases } from "../../engine/record/scale.ts";
import { quickSpecs } from "../../engine/suite/spec-facts.ts";
import { projectRoot } from "../../lib/paths.ts";
import { sampleCore } from "../live/support/fixtures.ts";
import { outcomesOf, reportIn, useHome } from "../live/support/home.ts";

const home = useHome();

async function makeE2e(...variables) {
  const { exitCode, all } = await home.exec("make", ["e2e", ...variables], { cwd: projectRoot });
  expect(exitCode, all).toBe(0);
  const out = /^Reports: (.+)$/m.exec(all)[1];
  onTestFinished(() => rmSync(out, { recursive: true }));
  return { out, all, report: reportIn(out) };
}

test("make e2e passes the default tests, reports, and leaves nothing", async () => {
  const { out, all, report } = await makeE2e();

  // How many signs of life there are depends on the machine's speed.
  const lines = all.split("\n").filter((line) => !/^Running for |, for \d+ s now$/.test(line));
  expect(lines.length, all).toBeLessThanOrEqual(report.tests.length + 18);
  expect(all.match(/^PASS: /gm)).toHaveLength(1);

  expect(report).toMatchObject({
    formatVersion: 1,
    verdict: "pass",
    subject: { name: "reference-provider", selfTest: true },
    violations: [],
    scale: { nodes: 10, halfSeconds: expect.any(Number) },
    timings: { upSeconds: expect.any(Number), destroySeconds: expect.any(Number) },
  });
  expect(report.tests.filter(({ outcome }) => outcome !== "passed")).toMatchObject([
    { outcome: "skipped", reason: expect.stringContaining("outside the stack's namespace") },
  ]);
  const specs = report.tests.filter(({ scenario }) => scenario === "core");
  expect(specs.map(({ name }) => name).sort()).toEqual(
    quickSpecs.filter((name) => !name.includes("(kubernetes.io/custom-label)")).sort(),
  );
  expect(report.selection).toMatchObject({ specs: "quick", total: 99, ran: 29 });
  const launching = specs.filter(({ samples }) => samples.some((sample) => sample[4] > 0));
  expect(launching.length).toBeGreaterThanOrEqual(8);
  expect(report.scale.perNode).toHaveLength(10);
  for (const { seconds } of report.scale.perNode)
    expect(Object.keys(seconds).sort()).toEqual(phases.toSorted());
  const used = Object.fromEntries(report.scale.usage.components.map((each) => [each.name, each]));
  for (const name of process.platform === "linux" ? ["provider", "hollow-kubelets"] : []) {
    expect(used[name].cpuSeconds, name).toBeGreaterThan(0);
    expect(used[name].memoryMiB, name).toBeGreaterThan(20);
  }

  // The specs' stacks start while the scale test waits, and not during its scale-out.
  const timesIn = (log, pattern) =>
    readFileSync(join(out, "logs", log), "utf8")
      .split("\n")
      .filter((line) => pattern.test(line))
      .map((line) => Date.parse(/"(?:ts|time)":"(.+?)"/.exec(line)[1]));
  const [workerStart] = timesIn("workers/worker-1/workload-etcd.log", /"ts":/);
  expect(workerStart).toBeGreaterThan(
    timesIn("provider.log", /registered nodeclaim.*"scale-/).at(-1),
  );
  expect(workerStart).toBeLessThan(timesIn("provider.log", /deleted nodeclaim.*"scale-/).at(-1));

  expect(readFileSync(join(out, "summary.md"), "utf8")).toMatch(/^# PASS: self-test/);
  for (const file of ["junit.xml", "report.html", "logs/provider.log"])
    expect(existsSync(join(out, file)), file).toBe(true);
  const secrets = await home.exec("grep", ["-rlE", "PRIVATE KEY|LS0tLS1CRUdJTiBQUklWQVRF", out]);
  expect(secrets).toMatchObject({ exitCode: 1, stdout: "" });
  home.expectNothingLeft();
});

test("TEST_SUITE, KARPENTER_CORE_DIR, FOCUS and SKIP reach the suite", async () => {
  const { report } = await makeE2e(
    "TEST_SUITE=Sample",
    `KARPENTER_CORE_DIR=${sampleCore}`,
    "FOCUS=(passes|fails)$",
    "SKIP=fails",
  );

  expect(report.suite).toBe(`sample of ${sampleCore}`);
  const tests = report.tests.filter(({ scenario }) => scenario === "core");
  expect(outcomesOf({ tests })).toEqual({ "Sample passes": "passed" });
});

test("a selection that matches no spec is refused before anything starts", async () => {
  const { all } = await home.ends(2, ["run", "--focus", "no such spec"]);

  expect(all).toContain("No spec of the 99 in this suite matches");
  home.expectNothingLeft();
});
