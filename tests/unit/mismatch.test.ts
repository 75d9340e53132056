import { expect, test } from "vitest";
import { mismatches } from "../../engine/observe/mismatch.ts";
import { annotationsOf } from "../../lib/kubernetes/shapes.ts";
import { shapeSchema } from "../../lib/settings/shape.ts";

const zone = "topology.kubernetes.io/zone";
const shape = shapeSchema.parse({ name: "small", cpu: 1.9, memory: "8Gi" });
const of = (claim) =>
  mismatches({ metadata: {}, ...claim }, { metadata: { annotations: annotationsOf(shape) } });
const requiring = (operator, ...values) => ({
  spec: { requirements: [{ key: zone, operator, values }] },
});

test.each([
  [{ metadata: { labels: { [zone]: "zone-b" } } }, "zone=zone-b, and its machine has zone-a"],
  [requiring("In", "zone-b", "zone-c"), "zone In zone-b,zone-c, and its machine has zone-a"],
  [requiring("NotIn", "zone-a"), "zone NotIn zone-a"],
  [
    { spec: { resources: { requests: { cpu: "2" } } } },
    "requests cpu 2, and its machine has 1900m",
  ],
  [{ status: { capacity: { memory: "9G" } } }, "reports memory 9G, and its machine has 8Gi"],
])("%j does not fit", (claim, message) => {
  expect(of(claim)).toMatchObject([{ text: expect.stringContaining(message) }]);
});

test.each([
  { metadata: { labels: { [zone]: "zone-a", team: "mine" } } },
  requiring("In", "zone-a", "zone-b"),
  requiring("NotIn", "zone-b"),
  { spec: { requirements: [{ key: zone, operator: "Exists" }] } },
  { status: { capacity: { cpu: "1900m", memory: "8388608Ki", "a.test/widget": "2" } } },
])("%j fits", (claim) => {
  expect(of(claim)).toEqual([]);
});
