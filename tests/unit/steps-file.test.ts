import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readScenarios } from "../../engine/run/scenario-files.ts";
import { generateCase } from "../../engine/soak/generate.ts";
import { Events } from "../../engine/steps/list/events.ts";
import { readStepsFile, stepsText } from "../../engine/steps/list/file.ts";
import { stepsJsonSchema } from "../../engine/steps/list/json-schema.ts";
import { allowedStall } from "../../engine/steps/list/rest.ts";
import { states, stepFields } from "../../engine/steps/list/schema.ts";
import { projectRoot } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { refusal } from "./support/errors.ts";
import { check } from "./support/property.ts";
import { at } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const read = (text) => readStepsFile(scratch.write("mine.steps.yaml", text));

const clean = `maxSize: 2
steps:
  - holdLaunches
  - scalePods: 2
  - refuseWrites: { resource: nodeclaims, code: 500 }
  - allow: machineCreated
  - end: holdLaunches
`;

test("a step's fields have defaults, and its first may stand alone", () => {
  expect(read(clean)).toEqual([
    {
      name: "mine",
      maxSize: 2,
      steps: [
        { kind: "holdLaunches", shape: "a" },
        { kind: "scalePods", replicas: 2, shape: "a" },
        { kind: "refuseWrites", resource: "nodeclaims", code: 500, times: 1 },
        { kind: "allow", state: "machineCreated", seconds: 10 },
        { kind: "end", fault: "holdLaunches" },
      ],
    },
  ]);
});

test.each([
  ["CRLF and a byte-order mark", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
  ["upper case", clean.toUpperCase()],
  ["lower case", clean.toLowerCase()],
  ["quoted numbers", clean.replace(/\d+/g, '"$&"')],
  ["empty documents", `---\n# A comment.\n---\n${clean}---\n`],
  ["a colon after a bare step", clean.replace("- holdLaunches", "- holdLaunches:")],
])("a file with %s is read like a clean one", (_, text) => {
  expect(read(text)).toEqual(read(clean));
});

test("each document is a test", () => {
  const tests = read(`${clean}---\nname: second\n${clean}---\n${clean}`);

  expect(tests.map(({ name }) => name)).toEqual(["mine 1", "second", "mine 3"]);
});

describe("a mistake is bad input, with its line", () => {
  const after = (lines) => `# A comment.\nsteps:\n  - createNodeClaim\n${lines}\n`;

  test.each([
    [after("  - rolOut: a"), /yaml:4: "rolOut" is no step. Did you mean rollOut\?/],
    [after("  - sleep: 5"), /yaml:4: "sleep" is no step. Use any of scalePods, /],
    [after("  - scalePods"), /yaml:4: scalePods: replicas is missing: use a whole number from 0/],
    [
      after("  - scalePods:\n      replicas: 1\n      shape: c"),
      /yaml:6: scalePods: shape is "c": use one of a, b, any/,
    ],
    [after("  - scalePods:\n      replicas: 1\n      shpae: a"), /yaml:6: .*Did you mean shape\?/],
    [after("  - scalePods: { replicas: 1, Replicas: 2 }"), /yaml:4: scalePods: Replicas is not/],
    [
      after("  - scalePods: 1\n    shape: b"),
      /yaml:4: .* is no step. Write one name with its fields/,
    ],
    [after("  - consolidate: false"), /yaml:4: consolidate has no fields/],
    [after("  -"), /yaml:4: null is no step/],
    [after("  - end: holdLaunches"), /yaml:4: holdLaunches is not in force here/],
    [
      after("  - holdWatches\n  - restartProvider"),
      /yaml:5: restartProvider cannot come while holdWatches/,
    ],
    [after("  - pauseShape\n  - pauseShape: b"), /yaml:5: .* Put "end: pauseShape" first/],
    [after("---\nsteps:\n  - 7").replaceAll("\n", "\r\n"), /yaml:6: 7 is no step/],
    [after("formatVersion: 2"), /yaml:4: formatVersion is 2: .* needs a newer rig/],
    [after("  - rollOut\n".repeat(200)), /yaml:3: steps is .*1 to 200 steps/],
    [after("  - [a"), /not valid YAML.* line 5/s],
    ["- createNodeClaim", /yaml:1: .*give a map with the key steps/],
    ["# Nothing.", /yaml:1 holds 0 documents/],
  ])("%#", async (text, message) => {
    expect(await refusal(() => read(text))).toMatch(message);
  });
});

test("a folder's steps files are scenarios, and two tests of one may not share a name", async () => {
  const load = () => readScenarios(parseSettings({ tests: scratch.path("e2e") }, "/"));
  scratch.write("e2e/deep/one.steps.yml", clean);
  scratch.write("e2e/other.yaml", "kind: Other");

  expect(await load()).toMatchObject({ scenarios: ["one.steps.yml"], ownTests: [{ name: "one" }] });

  scratch.write("e2e/two.steps.yaml", `name: same\n${clean}---\nname: same\n${clean}`);
  expect(await refusal(load)).toMatch(/two tests named "same"/);
});

test("any case of the soak's is read back as it was written", () => {
  check(
    fc.property(fc.integer({ min: 1, max: 2 ** 31 }), (seed) => {
      const list = generateCase(seed, 1);
      expect(read(stepsText(list, "no: cause"))).toEqual([{ ...list, name: "no: cause" }]);
    }),
  );
});

test("the published JSON Schema is the current one, and the manual names every step and state", () => {
  const page = (name) => readFileSync(join(projectRoot, "docs", name), "utf8");
  const names = [...Object.keys(stepFields), ...states];

  expect(JSON.parse(page("steps.schema.json")), "run `make generate`").toEqual(stepsJsonSchema());
  expect(names.filter((name) => !page("steps.md").includes(`\`${name}\``))).toEqual([]);
});

test("a wait counts each write once, and none from before the last step", () => {
  const down = (second) => ({ at: at(second), scaled: { from: 2, to: 1 } });
  const writes = [down(1), down(3)];
  const events = new Events(() => writes);
  events.countFrom(new Date(at(2)));

  expect(["scaledUp", "scaledDown", "scaledDown"].map((state) => events.take(state))).toEqual([
    false,
    true,
    false,
  ]);
  writes.push(down(4));
  expect(events.take("scaledDown")).toBe(true);
});

test("a stall outlasts core's longest back-off while a NodeClaim waits, however short the fault was", () => {
  const launched = { metadata: {}, status: { providerID: "id" } };
  const going = { ...launched, metadata: { deletionTimestamp: at(0) } };

  expect(allowedStall([launched, { metadata: {} }], 0)).toBe(90);
  expect(allowedStall([going], 0)).toBe(90);
  expect([0, 12, 300].map((seconds) => allowedStall([launched], seconds))).toEqual([30, 42, 90]);
});
