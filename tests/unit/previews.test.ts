import { expect, test } from "vitest";
import { projectRoot } from "../../lib/paths.ts";
import { renderDiff, savedPreview } from "../../cli/pulumi/previews.ts";

function previewOf(resources) {
  const events = Object.entries(resources).map(([name, inputs]) => ({
    resourcePreEvent: {
      metadata: { urn: `urn:pulumi:dev::p::a:b:Kind::${name}`, new: { inputs } },
    },
  }));
  return savedPreview(events);
}

test("the diff shows what changed, and only counts the rest", () => {
  const before = previewOf({ same: { a: 1 }, edited: { cpu: 4 }, dropped: { a: 1 } });
  const after = previewOf({ same: { a: 1 }, edited: { cpu: 8 }, fresh: { a: 1 } });

  const diff = renderDiff(before, after);

  expect(diff).toMatch(/^1 added, 1 changed, 1 removed, 1 unchanged\./);
  expect(diff).toContain("**changed:** Kind edited\n\n```diff\n-cpu: 4\n+cpu: 8\n```");
  expect(diff).not.toContain("same");
});

test("the checkout's place is no change", () => {
  expect(previewOf({ x: { path: `${projectRoot}/go` } }).resources).toEqual({
    "Kind x": "path: $CHECKOUT/go\n",
  });
});

test("a pull request's text stays text, and two diffs fit one comment", () => {
  const loud = { text: `\`\`\`\n@everyone ${"x".repeat(500)}` };
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`@a<b>${n}`, loud]));

  const diff = renderDiff(previewOf({}), previewOf(many));

  expect(diff).toContain("Kind \\@a\\<b\\>0\n\n````diff\n");
  expect(diff).toContain("left out for length");
  expect(2 * diff.length).toBeLessThan(65_000);
});
