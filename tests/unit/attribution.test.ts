import { expect, test } from "vitest";
import { attribute, needsAnotherRound } from "../../engine/judge/attribution.ts";

const count = (text) => ({ failed: Number(text[0]), of: Number(text[2]) });
const counts = (provider, control) => ({ provider: count(provider), control: count(control) });
const spec = (suite, core, name = "Drift Labels") => ({ spec: name, suite, core });
const pinned = "v1.14.1";

test.each([
  ["3/3", "0/3", spec("v1.5.0", "v1.5.0"), "provider", "provider"],
  ["4/6", "0/6", undefined, "provider", "provider"],
  ["3/3", "0/3", spec(pinned, "v1.5.0"), "core-version", "provider"],
  ["3/3", "0/3", spec(pinned, "unknown"), "unknown", "provider"],
  ["3/6", "0/6", undefined, "unknown", "provider"],
  ["3/3", "0/1", undefined, "unknown", "provider"],
  ["0/0", "0/0", undefined, "unknown", "provider"],
  ["0/3", "0/3", undefined, "unknown", "rig"],
  ["3/3", "1/3", undefined, "unknown", "rig"],
  ["3/3", "3/3", spec(pinned, "v1.5.0"), "rig", "rig"],
  ["3/3", "3/3", spec("v1.5.0", "v1.5.0"), "unknown", "rig"],
  ["3/3", "0/3", spec(pinned, pinned, "StaticCapacity Drift should replace"), "unknown", "rig"],
])("failed %s and control %s, on %j, blames %s", (provider, control, origin, blame, fault) => {
  expect(attribute(counts(provider, control), "test", origin)).toMatchObject({ blame, fault });
});

test("the reason gives the counts", () => {
  const { blameReason } = attribute(counts("3/3", "0/3"), "test");

  expect(blameReason).toBe("Failed 3 of 3; control 0 of 3.");
});

test("a violation that does not recur still counts against the provider", () => {
  const { blame, fault } = attribute(counts("0/3", "0/3"), "violation");

  expect([blame, fault]).toEqual(["unknown", "provider"]);
});

test.each([
  ["2/2", "0/2", true],
  ["3/3", "0/3", false],
  ["1/3", "0/3", true],
  ["0/3", "0/3", false],
  ["2/3", "1/3", false],
  ["3/6", "0/6", false],
])("after %s and control %s, another round is run: %s", (provider, control, expected) => {
  expect(needsAnotherRound(counts(provider, control), count(provider).of)).toBe(expected);
});
