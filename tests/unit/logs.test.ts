import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  decidingLine,
  isPanic,
  isPermanentError,
  LogTail,
  framesOfLastPanic,
  readPanic,
  repeatedErrorIn,
} from "../../lib/host/logs.ts";
import { check } from "./support/property.ts";
import { useScratch } from "./support/scratch.ts";

describe("LogTail", () => {
  const scratch = useScratch();

  test("gives each new line once, and none from before it began", () => {
    const log = scratch.write("log", "old\n");
    const tail = new LogTail(log);
    appendFileSync(log, "one\ntwo\n");
    expect(tail.newLines()).toEqual(["one", "two"]);
    expect(tail.newLines()).toEqual([]);
  });

  test("reads a large log in bounded batches, or only its end", () => {
    const lines = Array.from({ length: 300_000 }, (_, at) => `line ${at}`);
    const [whole, end] = [1, 2].map(() => new LogTail(scratch.path("log")));
    scratch.write("log", `${lines.join("\n")}\n`);

    const batches = [...whole.batches()];
    const last = end.newLines();

    expect(batches.flat().join()).toBe(lines.join());
    for (const batch of [...batches, last]) expect(batch.join().length).toBeLessThan(2 ** 20);
    expect(last.at(-1)).toBe("line 299999");
  });

  test("gets past a line that is longer than a batch", () => {
    const tail = new LogTail(scratch.path("log"));
    scratch.write("log", `${"x".repeat(3_000_000)}\npanic: late\n`);

    expect([...tail.batches()].flat().at(-1)).toBe("panic: late");
  });

  test("can begin before the log exists", () => {
    const tail = new LogTail(scratch.path("log"));
    expect(tail.newLines()).toEqual([]);
    scratch.write("log", "first\n");
    expect(tail.newLines()).toEqual(["first"]);
  });

  test("keeps lines whole wherever a write ends, even inside a character", () => {
    const anyLines = fc.array(fc.string({ unit: "grapheme", minLength: 1, maxLength: 5 }));
    check(
      fc.property(anyLines, fc.integer({ min: 1, max: 20 }), (lines, step) => {
        const log = scratch.write("log", "");
        const tail = new LogTail(log);
        const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(""));
        const seen = [];
        for (let start = 0; start < bytes.length; start += step) {
          appendFileSync(log, bytes.subarray(start, start + step));
          seen.push(...tail.newLines());
        }
        expect(seen).toEqual(lines);
      }),
    );
  });
});

describe("decidingLine", () => {
  const info = "I0102 10:00:00.000000 1 main.go:9] shutting down";
  const error = "E0102 10:00:00.000000 1 main.go:7] no such host";

  test.each([
    ["a panic", "panic: nil map", ["goroutine 1 [running]:", error]],
    ["a bad flag", "flag provided but not defined: -x", ["Usage:", "error output goes to stderr"]],
    ["a klog error", error, [info]],
    ["a JSON error", '{"level":"ERROR","message":"no CRD"}', ['{"level":"INFO"}']],
    ["a plain error", "Error: no kubeconfig", ["bye"]],
  ])("prefers %s to what follows it", (_, deciding, after) => {
    expect(decidingLine([info, deciding, ...after])).toBe(deciding);
  });

  test("takes the last error, or else the last line", () => {
    expect(decidingLine(["Error: early", error, info])).toBe(error);
    expect(decidingLine(["starting", info])).toBe(info);
  });

  test("says when the log is empty", () => {
    expect(decidingLine([])).toBe("(it logged nothing)");
  });

  test("keeps both ends of a very long line", () => {
    const line = decidingLine([`start ${"x".repeat(100_000)} cause`]);
    expect(line).toMatch(/^start x+ … x+ cause$/);
    expect(line.length).toBeLessThan(2000);
  });
});

test.each([
  ["panic: runtime error: index out of range", true],
  ["fatal error: concurrent map writes", true],
  ['{"level":"ERROR","message":"Observed a panic"}', true],
  ["I0102 recover-panic: true", false],
])("isPanic(%j) is %s", (line, expected) => {
  expect(isPanic(line)).toBe(expected);
});

test.each([
  ['nodes is forbidden: User "system:serviceaccount:a:b" cannot list resource "nodes"', true],
  ['{"error":"nodes is forbidden: User \\"karpenter\\" cannot list resource"}', true],
  ['NodeClaim.karpenter.sh "default-x" is invalid: spec.requirements', true],
  ['pods "a" is forbidden: unable to create new content in namespace b', false],
  ["the object has been modified; please apply your changes to the latest version", false],
  ['no matches for kind \\"Machine\\" in version \\"cluster.x-k8s.io/v1beta1\\"', true],
  ['no matches for kind "Machine" in version "cluster.x-k8s.io/v1beta2"', false],
])("isPermanentError(%j) is %s", (line, expected) => {
  expect(isPermanentError(line)).toBe(expected);
});

test("a recovered panic is known by the function that raised it", () => {
  const stacktrace = [
    "goroutine 7 [running]:",
    "k8s.io/apimachinery/pkg/util/runtime.logPanic({0x1, 0x2})",
    "\t/runtime.go:132 +0xbc",
    "panic({0x3?, 0x4?})",
    "\t/panic.go:860 +0x13a",
    "example.com/pkg/state.(*Cluster).update(0x5, {0x6, 0x7})",
    "\t/cluster.go:9 +0x1",
  ].join("\n");
  const line = JSON.stringify({ message: "Observed a panic", panic: "nil map", stacktrace });

  expect(readPanic(line)).toEqual({
    where: "state.(*Cluster).update",
    value: "nil map",
    frames: ["state.(*Cluster).update at cluster.go:9"],
  });
  expect(readPanic("panic: plain")).toEqual({ where: "", value: "panic: plain", frames: [] });
});

test("a panic that ends a process gives its first frames", () => {
  const frame = (n) => [
    `example.com/pkg/batcher.step${n}(0x1)`,
    `\t/src/batcher/create.go:${n} +0x1`,
  ];
  const log = ["started (again)", "panic: boom", "goroutine 1 [running]:"];

  const frames = framesOfLastPanic([...log, ...[1, 2, 3, 4, 5, 6, 7].flatMap(frame)]);

  expect([frames[0], frames.length]).toEqual(["batcher.step1 at batcher/create.go:1", 6]);
  expect(framesOfLastPanic(["exited (1)"])).toEqual([]);
});

test("the repeated error is the last that came twice, whatever else is in the log", () => {
  const logged = (error, level = "ERROR") => JSON.stringify({ level, message: "failed", error });
  const noise = [logged("once"), logged("fine", "DEBUG"), logged("fine", "DEBUG"), "null", "{"];
  const [early, late] = [logged("early"), logged("late")];

  expect(repeatedErrorIn([early, early, early, late, late, ...noise])).toBe("late");
  expect(repeatedErrorIn([logged(), logged()])).toBe("failed");
  expect(repeatedErrorIn([logged(500), logged(500), ...noise])).toBeUndefined();
});
