import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseSettings } from "../../lib/settings/index.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const parse = (raw) => parseSettings(raw, scratch.path());
const spec = { weight: 5, priceAdjustment: "-25%" };
const manifest = (name) => ({
  apiVersion: "karpenter.sh/v1alpha1",
  kind: "NodeOverlay",
  metadata: { name, resourceVersion: "7" },
  spec,
  status: {},
});
const [first, second] = ["first", "second"].map(manifest);
const expected = ["first", "second"].map((name) => ({ name, requirements: [], ...spec }));

test.each([
  ["a JSON list", JSON.stringify([first, second])],
  ["several documents", `---\n${stringify(first)}---\n${stringify(second)}---\n`],
  ["kubectl's List", stringify({ kind: "List", items: [first, second] })],
  [
    "short entries with a byte-order mark and CRLF",
    `\uFEFF${stringify(expected).replaceAll("\n", "\r\n")}`,
  ],
])("overlays read the same from %s, in a file or in place", (_, text) => {
  scratch.write("my overlays.yaml", text);

  expect(parse({ overlays: "my overlays.yaml" }).overlays).toEqual(expected);
  expect(parse({ overlays: text }).overlays).toEqual(expected);
});

test("an empty file is refused, and an empty list is not", () => {
  scratch.write("empty.yaml", "# Nothing.\n");
  scratch.write("none.yaml", "[]");

  expect(() => parse({ overlays: "empty.yaml" })).toThrow("empty.yaml is empty");
  expect(parse({ overlays: "none.yaml" }).overlays).toEqual([]);
});

test("an entry of a list may be a file", () => {
  scratch.write("first.yaml", stringify(first));

  expect(parse({ overlays: ["first.yaml", second] }).overlays).toEqual(expected);
});

test("shapes are read from a file", () => {
  scratch.write("shapes.yaml", "- { name: m5.xlarge, cpu: 4, memory: 15.5Gi }");

  expect(parse({ shapes: "shapes.yaml" }).shapes).toMatchObject([
    { name: "m5.xlarge", memory: "15.5Gi" },
  ]);
});

test.each([
  [{ shapes: "missing.json" }, /shapes: There is no file at .*missing.json/],
  [{ shapes: "[{" }, /shapes is not valid YAML/],
  [
    { overlays: [{ ...first, kind: "NodePool" }] },
    /overlays\[0\].kind is "NodePool": give a NodeOverlay\.$/,
  ],
])("%j is refused", async (raw, message) => {
  expect(await refusal(() => parse(raw))).toMatch(message);
});
