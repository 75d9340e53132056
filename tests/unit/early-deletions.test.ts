import { expect, test } from "vitest";
import { watchEarlyDeletions } from "../../engine/suite/early-deletions.ts";

const providerID = "kubemark://one";
const stored = ["nodeClaims", { metadata: { name: "claim" }, status: { providerID } }];
const launching = ["nodeClaims", { metadata: { name: "claim" } }];

function deleted(changes = {}) {
  const labels = { "karpenter.sh/initialized": "true" };
  const metadata = { name: "one", labels, finalizers: ["foregroundDeletion"], ...changes };
  return ["nodes", { metadata, spec: { providerID } }];
}

function foundAfter(changes, existingClaims = []) {
  const listeners = {};
  const watched = (kind, objects) => ({
    list: () => objects,
    onChange: (listener) => (listeners[kind] = listener),
  });
  const world = { nodes: watched("nodes", []), nodeClaims: watched("nodeClaims", existingClaims) };
  const found = watchEarlyDeletions(world, new AbortController().signal);
  for (const [kind, object] of changes) listeners[kind](object, false);
  return found();
}

test("a Node that the suite deletes before its provider ID is stored is named", () => {
  expect(foundAfter([launching, deleted(), stored])).toBe("one");
});

test.each([
  ["the ID was stored first", [stored, deleted(), stored]],
  ["the ID is never stored", [launching, deleted(), launching]],
  ["something else deleted the Node", [deleted({ finalizers: [] }), stored]],
  ["the Node was not initialized", [deleted({ labels: {} }), stored]],
])("a failure is not excused if %s", (_, changes) => {
  expect(foundAfter(changes)).toBeUndefined();
});

test("a failure is not excused if the ID was stored before the spec began", () => {
  expect(foundAfter([deleted(), stored], [stored[1]])).toBeUndefined();
});
