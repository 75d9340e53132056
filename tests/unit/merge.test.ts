import { describe, expect, test } from "vitest";
import { merged } from "../../engine/judge/merge.ts";
import { refusal } from "./support/errors.ts";
import { reportWith } from "./support/reports.ts";

const result = (outcome, name = "spec") => ({ scenario: "core", name, outcome, seconds: 1 });

describe("merging", () => {
  const shard = (index, outcome, name = "mine") => ({
    ...reportWith({ stack: `stack-${index}`, subject: { name } }),
    verdict: outcome === "failed" ? "fail" : "pass",
    shard: { index, count: 2 },
    tests: [result(outcome, `spec ${index}`)],
  });

  test("the verdict covers every shard", () => {
    expect(merged([shard(1, "passed"), shard(2, "passed")]).verdict).toBe("pass");
    expect(merged([shard(1, "passed"), shard(2, "failed")]).verdict).toBe("fail");
    expect(merged([shard(1, "passed")]).verdict).toBe("error");
  });

  test("a provider's failure stands, whatever became of the other shard", () => {
    const exited = { ...shard(1, "failed"), tests: [], error: "provider exited as it started" };
    const broken = { ...shard(2, "passed"), verdict: "error", error: "The disk is full." };

    for (const others of [[shard(2, "passed")], [broken], []])
      expect(merged([exited, ...others])).toMatchObject({ verdict: "fail", fault: "provider" });
    expect(merged([shard(1, "passed"), broken]).verdict).toBe("error");
  });

  test.each([
    ["suites", { suite: "regression of v1.9.0" }],
    ["binaries", { subject: { name: "mine", sha256: "abc" } }],
    ["selections", { selection: { scenarios: ["core"], total: 99, focus: "Drift" } }],
  ])("reports of different %s are refused", async (aspect, change) => {
    const other = { ...shard(2, "passed"), ...change };
    expect(await refusal(() => merged([shard(1, "passed"), other]))).toContain(
      `different ${aspect}`,
    );
  });

  test("a report with no shard is refused when it is given twice", async () => {
    const whole = { ...shard(1, "passed"), shard: undefined };
    expect(await refusal(() => merged([whole, { ...whole }]))).toContain("given 2 times");
  });

  test("a repeated shard, or one of another run, is refused", async () => {
    const first = shard(1, "passed");
    expect(await refusal(() => merged([first, first]))).toContain("given 2 times");
    expect(await refusal(() => merged([first, shard(2, "passed", "other")]))).toContain(
      "different",
    );
  });
});
