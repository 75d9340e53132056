import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { silent } from "../../engine/run/progress.ts";
import { select } from "../../engine/run/selection.ts";
import { vacuity } from "../../engine/suite/applicability.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { resolveProvider } from "../../lib/slots/provider.ts";
import { refusal } from "../unit/support/errors.ts";
import { useFakeStack } from "./support/fake-stack.ts";

const stack = useFakeStack();

/** The selection from core's real suite. */
async function selecting(raw) {
  const settings = parseSettings(raw, "/");
  return select(settings, (await resolveProvider(settings)).subject, silent);
}

test("every report gives the selection, and why a test was skipped", async () => {
  const { report, out } = await stack.run({ focus: "passes|skips" });

  expect(report.selection).toMatchObject({ focus: "passes|skips", total: 4, selected: 2, ran: 1 });
  for (const file of ["summary.md", "junit.xml", "report.html"]) {
    const text = readFileSync(join(out, file), "utf8");
    expect(text, file).toContain("1 of 4 specs, of 2 selected, focus passes");
    expect(text, file).toContain("It has nothing to do here.");
  }
});

test("every report counts what was excused", async () => {
  const file = stack.write(
    "expected.yaml",
    "specs: [{name: Sample fails, expect: flaky, reason: A bug.}]",
  );

  const { out } = await stack.run({ expect: file, repeat: 2 });

  for (const name of ["summary.md", "junit.xml", "report.html"])
    expect(readFileSync(join(out, name), "utf8"), name).toContain("excused 2 failure(s)");
});

test("a skip of specs outside the quick set says how to run the rest", async () => {
  const { warnings, core } = await selecting({ skip: "StaticCapacity" });

  expect(core.specs).toHaveLength(29);
  expect(warnings).toEqual([expect.stringContaining("Add --specs all to run the other 87")]);
});

test("a skip that matches nothing is warned of", async () => {
  const { warnings } = await selecting({ skip: "staticcapacity", specs: "all" });

  expect(warnings).toEqual([expect.stringContaining("leaves out no selected spec")]);
});

test("with core's default gates, the specs that need one are skipped, and name it", async () => {
  const featureGates = "NodeRepair=false,StaticCapacity=false,CapacityBuffer=false";

  const { unmetNeeds } = await selecting({ specs: "all", featureGates });

  expect([...unmetNeeds.values()]).toHaveLength(38);
  expect(unmetNeeds.get("core: StaticCapacity Drift should replace drifted nodes")).toContain(
    "StaticCapacity=true",
  );
  expect((await selecting({ specs: "all" })).unmetNeeds.size).toBe(0);
  expect(
    await refusal(() => selecting({ tests: "core", focus: "Repair", featureGates })),
  ).toContain("NodeRepair gate is off");
});

test("without awaitNodeLabels, the two specs that block a registration are skipped", async () => {
  const { unmetNeeds } = await selecting({ specs: "all", awaitNodeLabels: false });

  expect([...unmetNeeds.values()]).toEqual(
    Array(2).fill(expect.stringContaining("--await-node-labels")),
  );
});

test("a run in which nothing exercised the provider is no pass", async () => {
  const { exitCode, report } = await stack.run({ focus: "skips" });
  expect([exitCode, report.error]).toEqual([
    3,
    expect.stringContaining("No test exercised the provider"),
  ]);
});

test.each([true, false])(
  "a NodeClass spec whose claim the suite itself deleted (%s) is vacuous",
  (suiteDeletedNodeClaim) => {
    const spec =
      "NodeClaim StandaloneNodeClaim should delete a NodeClaim if it references a NodeClass that doesn't exist";

    expect(Boolean(vacuity(spec, { sawNodeClaim: true, suiteDeletedNodeClaim }))).toBe(
      suiteDeletedNodeClaim,
    );
  },
);
