import { expect, test } from "vitest";
import { withoutDescriptions } from "../../lib/kubernetes/manifests.ts";

test("removes descriptions at every depth, and leaves its input alone", () => {
  const size = { type: "integer", minimum: 0, nullable: false, default: null };
  const spec = (extra) => ({
    versions: [{ schema: { ...extra, properties: { size: { ...size, ...extra } } } }],
  });
  const described = spec({ description: "Words." });
  expect(withoutDescriptions(described)).toEqual(spec({}));
  expect(described).toEqual(spec({ description: "Words." }));
});

test.each(["description", "default", "enum"])("keeps a field that is named %s", (name) => {
  const type = { type: "string" };
  const schema = { properties: { type, [name]: { ...type, description: "Words." } } };
  expect(withoutDescriptions(schema)).toEqual({ properties: { type, [name]: type } });
});

test("keeps a description that is part of a default or an allowed value", () => {
  const value = { description: "data" };
  const schema = { type: "object", default: value, enum: [value] };
  expect(withoutDescriptions({ ...schema, description: "Words." })).toEqual(schema);
});

test("passes on a value that is not known yet", () => {
  const url = Promise.resolve("an address");
  expect(withoutDescriptions({ webhook: { url } }).webhook.url).toBe(url);
});
