import { describe, expect, test } from "vitest";
import { parseSettings } from "../../lib/settings/index.ts";
import { compared } from "../../engine/judge/baseline.ts";
import { merged } from "../../engine/judge/merge.ts";
import { conclude } from "../../engine/judge/blame.ts";
import { refusal } from "./support/errors.ts";
import { reportWith } from "./support/reports.ts";

const result = (outcome, name = "spec") => ({ scenario: "core", name, outcome, seconds: 1 });

test.each([
  ["passed", "v1.5.0", undefined, "provider"],
  ["passed", "v1.5.0", "v1.14.1", "core-version"],
  ["passed", "unknown", undefined, "unknown"],
  ["failed", "v1.5.0", "v1.14.1", "rig"],
  ["failed", "v1.5.0", undefined, "unknown"],
  ["not-run", "v1.5.0", undefined, "unknown"],
])("a control that %s, core %s and suite %s blame %s", (control, own, coreVersion, blame) => {
  const settings = parseSettings({ coreVersion }, "/");

  const finding = conclude(result("failed"), result(control), settings, { karpenterVersion: own });

  expect(finding.blame).toBe(blame);
});

test("an earlier report separates regressions from new specs", () => {
  const earlier = [result("passed", "a"), result("failed", "b"), result("failed", "c")];
  const now = ["a", "b", "d"].map((name) => result("failed", name)).concat(result("passed", "c"));

  const changes = compared(now, earlier).map(({ change }) => change);

  expect(changes).toEqual(["regression", "still-failing", "new", "recovered"]);
});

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

  test("a repeated shard, or one of another run, is refused", async () => {
    const first = shard(1, "passed");
    expect(await refusal(() => merged([first, first]))).toContain("given 2 times");
    expect(await refusal(() => merged([first, shard(2, "passed", "other")]))).toContain(
      "different",
    );
  });
});
