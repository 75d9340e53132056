import { expect, test } from "vitest";
import { judge } from "../../engine/judge/judge.ts";
import { byRun, merged } from "../../engine/judge/merge.ts";
import { refusal } from "./support/errors.ts";
import { failed, judged, ran, subject } from "./support/reports.ts";

const shard = (index, tests = [ran(`spec ${index}`)], record = {}) =>
  judged(tests, record, { stack: `stack-${index}`, shard: { index, count: 2 } });
const verdictOn = (...parts) => judge(merged(parts)).verdict;

test("the verdict covers every shard", () => {
  expect(verdictOn(shard(1), shard(2))).toBe("pass");
  expect(verdictOn(shard(1), shard(2, [failed("spec")]))).toBe("fail");
  expect(verdictOn(shard(1))).toBe("error");
});

test("a provider's failure stands, whatever became of the other shard", () => {
  const exited = shard(1, [], {
    errors: [{ fault: "provider", message: "provider exited as it started" }],
  });
  const broken = shard(2, undefined, { errors: [{ fault: "host", message: "The disk is full." }] });

  for (const failure of [exited, shard(1, [failed("spec")])])
    for (const others of [[shard(2)], [broken], []])
      expect(verdictOn(failure, ...others)).toBe("fail");
  expect(verdictOn(shard(1), broken)).toBe("error");
});

test("a bug that one shard shows to be fixed excuses nothing in another", () => {
  const record = {
    bugs: [{ name: "a", reason: "b", shownBy: ["core: spec 1"], causes: ["claimed-twice"] }],
  };
  const parts = [
    shard(1, undefined, record),
    shard(2, [failed("spec 2", { cause: "claimed-twice" })], record),
  ];

  expect(parts.map(({ verdict }) => verdict)).toEqual(["pass", "pass"]);
  expect(verdictOn(...parts)).toBe("fail");
});

test.each([
  ["providers", { subject: { ...subject, name: "other" } }],
  ["suites", { suite: "regression of v1.9.0" }],
  ["binaries", { subject: { ...subject, sha256: "abc" } }],
  ["selections", { selection: { scenarios: ["core"], total: 99, focus: "Drift" } }],
])("reports of different %s are refused", async (aspect, change) => {
  expect(await refusal(() => merged([shard(1), { ...shard(2), ...change }]))).toContain(
    `different ${aspect}`,
  );
});

test("whole runs are refused, and so is a repeated shard", async () => {
  const whole = (stack) => judged([ran("spec")], {}, { stack });

  expect(await refusal(() => merged([whole("a"), whole("b")]))).toContain(
    "only shards can be merged",
  );
  expect(await refusal(() => merged([shard(1), shard(1)]))).toContain("given 2 times");
});

test("the shards of one run are judged together, and whole runs apart", () => {
  const reports = [shard(1), judged([]), shard(2), judged([]), shard(1)];

  expect(byRun(reports.map((report) => ({ report }))).map(({ length }) => length)).toEqual([
    2, 1, 1, 1,
  ]);
});
