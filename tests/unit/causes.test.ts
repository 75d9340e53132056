import { describe, expect, test } from "vitest";
import { orderedLoss, orderedSize } from "../../engine/observe/history/orders.ts";
import { at, failed, judged, ran } from "./support/reports.ts";
import { writesOf } from "./support/writes.ts";

const pause = Array(16).fill("test wait").join(", ");

function causeOf(invariant, object, story) {
  const violations = [{ invariant, message: "", at: at(100), objects: [object] }];
  return judged([ran("it", { violations, writes: writesOf(story) })]).violations[0].cause;
}

test.each([
  ["scaled-down-twice", "provider mark a, provider scale 2 1, provider scale 1 0"],
  [
    "scaled-down-twice",
    "provider mark a, provider scale 2 1, capi delete a, capi finish a, provider scale 1 0",
  ],
  ["scaled-down-unmarked", "provider scale 2 1"],
  [
    "scaled-down-unmarked",
    `provider mark a, provider scale 2 1, capi finish a, ${pause}, provider scale 1 0`,
  ],
  [
    "scaled-down-unmarked",
    "provider scale 3 2, provider mark a, provider scale 2 1, provider scale 1 0",
  ],
  ["scaled-down-twice", "provider mark a, provider scale 3 2, provider scale 2 0"],
  ["scaled-down-too-far", "provider mark a, provider scale 2 0"],
  ["mark-removed", "provider mark a, provider scale 2 1, provider unmark a"],
  [
    "mark-removed-after-conflict",
    "provider mark a, provider scale 2 1, provider scale-in-vain, provider unmark a",
  ],
  [
    "scaled-down-twice",
    "provider mark a, provider scale 2 1, provider unmark a, provider mark a, provider scale 1 0",
  ],
  [
    "mark-removed-after-conflict",
    "provider mark a, provider scale 2 1, provider scale-in-vain, provider unmark a, provider mark a",
  ],
  [
    "scaled-down-for-deleted-machine",
    "test mark a, test scale 2 1, test delete a, provider mark a, provider scale 1 0",
  ],
  [
    "unmarked-after-lost-reply",
    "provider mark a, provider scale 2 1, test lose-reply, provider unmark a, provider mark a, provider scale 1 0",
  ],
  ["scaled-down-twice", "provider mark a, provider scale 2 1, test lose-reply, provider scale 1 0"],
  [
    "mark-removed-after-conflict",
    "provider mark a, provider scale 2 1, test lose-reply, provider scale-in-vain, provider unmark a",
  ],
  [
    "mark-removed",
    `test lose-reply, ${pause}, provider mark a, provider scale 2 1, provider unmark a`,
  ],
  ["mark-passed-over", "provider mark a, provider scale 2 1"],
  ["marked-live-machine", "provider bind x b, provider mark b, provider scale 2 1"],
  ["claimed-marked-machine", "provider mark b, provider bind x b, provider scale 2 1"],
  [
    "claimed-twice",
    "test claim x, test claim y, provider bind x b, provider bind y b, provider mark b",
  ],
  ["unknown", "provider mark a, provider unmark a"],
])("a Machine is lost by %s after: %s", (cause, story) => {
  expect(causeOf("machine-lost", "Machine/b", `${story}, capi delete b`)).toBe(cause);
});

test("a mark is passed over even if the next scale-down takes its Machine at once", () => {
  const story =
    "provider mark a, provider scale 2 1, capi delete b, provider scale 1 0, capi delete a";
  const writes = writesOf(story).map((write, index) => ({ ...write, at: at(index / 10) }));
  const violations = [
    { invariant: "machine-lost", message: "", at: at(100), objects: ["Machine/b"] },
  ];

  expect(judged([ran("it", { violations, writes })]).violations[0].cause).toBe("mark-passed-over");
});

describe("a Machine that is lost in a rollout", () => {
  const first = "provider scale 0 1, capi make a, provider bind x a";
  const surge = `${first}, test roll-out, capi make b`;
  const deletion = "provider mark a, provider scale 1 0";

  test.each([
    ["claimed-surge-machine", `${surge}, provider bind y b, ${deletion}`],
    ["claimed-surge-machine", `${surge}, provider bind y b, ${deletion}, capi delete a`],
    [
      "claimed-surge-machine",
      "provider scale 0 2, provider bind x a, provider bind y b, test roll-out, provider take c, provider mark a, provider scale 2 1, capi delete a",
    ],
    [
      "mark-passed-over",
      `${surge}, provider scale 1 2, provider bind y b, provider mark a, provider scale 2 1`,
    ],
    [
      "scaled-down-twice",
      `${surge}, provider scale 1 2, provider bind y b, provider mark a, provider scale 2 1, provider scale 1 0`,
    ],
    ["mark-passed-over", `${first}, capi make b, provider bind y b, ${deletion}`],
  ])("is lost by %s after: %s", (cause, story) => {
    expect(causeOf("machine-lost", "Machine/b", `${story}, capi delete b`)).toBe(cause);
  });
});

test("a Machine that the provider deletes itself is lost in another way", () => {
  expect(causeOf("machine-lost", "Machine/b", "provider delete b")).toBe("deleted-live-machine");
});

test.each([
  ["claimed-twice", "test claim x, test claim y, provider bind x a, provider bind y a"],
  [
    "claimed-taken-machine",
    `test claim x, provider bind x a, ${pause}, test claim y, provider bind y a`,
  ],
  [
    "claimed-disowned-machine",
    "test claim x, test claim y, provider take a, provider disown a, provider bind x a, provider bind y a",
  ],
  [
    "claimed-twice",
    "test claim x, test claim y, provider take a, provider name-in-vain x, provider disown a, provider bind x a, provider bind y a",
  ],
  [
    "disowned-after-lost-reply",
    "test claim x, provider take a, test lose-reply, provider disown a, provider bind x a, test claim y, provider bind y a",
  ],
  [
    "claimed-twice",
    "test claim x, test claim y, provider take a, test lose-reply, provider bind x a, provider bind y a",
  ],
])("a Machine is shared by %s after: %s", (cause, story) => {
  expect(causeOf("unique-provider-id", "NodeClaim/x", story)).toBe(cause);
});

test.each([
  ["never-released", "provider bind x a, test drop x"],
  ["marked-not-scaled-down", "provider bind x a, test drop x, provider mark a"],
  ["leaked-after-conflict", "provider conflict a, provider drop x"],
  ["leaked-after-own-conflict", "provider take a, provider conflict a"],
  ["leaked-after-conflict", "provider take a, provider name-in-vain x, provider conflict a"],
  ["leaked-after-conflict", "provider take a, provider conflict a, test drop x"],
  ["leaked-in-recovery", "provider take a, test lose-reply, provider conflict a"],
  ["leaked-in-recovery", "provider take a, test refuse, provider conflict a"],
  ["leaked-in-recovery", "provider take a, test lose-reply, test refuse"],
  ["scaled-up-twice", "provider take a, test refuse, provider scale 1 2"],
  ["scaled-up-twice", "provider take a, test lose-reply, provider scale 1 2"],
  ["leaked-after-own-conflict", "test lose-reply, provider take a, provider conflict a"],
  ["leaked-after-conflict", "provider take a, test lose-reply, provider conflict a, test drop x"],
  ["leaked-after-crash", "provider label a, test kill"],
  ["launch-abandoned", "test drop x"],
  ["launch-abandoned", "test drop x, provider label a, test kill"],
  ["launch-given-up", "provider drop x"],
  ["scaled-up-twice", "provider scale 1 2"],
  ["scaled-up-twice", "test scale 1 0, test scale 0 1, provider scale 1 2"],
  ["scaled-non-member", "provider scale-stranger 0 1"],
  ["replacement-unclaimed", "capi make b"],
  ["unknown", "test wait"],
  ["unknown", "test scale 1 0, provider scale 0 1"],
])("a Machine leaks by %s after a launch and: %s", (cause, story) => {
  const launch = "test claim x, provider scale 0 1, capi make a";
  expect(causeOf("machine-leaked", "Machine/a", `${launch}, ${story}`)).toBe(cause);
});

test.each([
  ["launch-abandoned", "test claim x, test drop x, provider scale 0 1, capi make a"],
  [
    "replacement-unclaimed",
    "test claim x, provider scale 0 1, provider scale 1 0, provider scale 0 1, capi make b, provider bind x b, test delete b, capi make a",
  ],
  [
    "launch-abandoned",
    "test claim x, provider scale 0 1, provider scale 1 0, provider scale 0 1, capi make a, test drop x",
  ],
])("a Machine leaks by %s after: %s", (cause, story) => {
  expect(causeOf("machine-leaked", "Machine/a", story)).toBe(cause);
});

test.each([
  ["maximum-passed-in-burst", "test claim x, provider scale 0 5"],
  ["maximum-passed-in-burst", "test claim x, provider scale 0 3, provider scale 3 4"],
  ["maximum-passed-in-burst", "test claim x, test scale 0 3, provider scale 3 4"],
  ["maximum-ignored", "test scale 0 3, test claim x, provider scale 3 4"],
  ["maximum-ignored", "provider scale 0 3, test claim x, provider scale 3 4"],
])("a shape grows too far by %s after: %s", (cause, story) => {
  expect(causeOf("max-size", "MachineDeployment/small", story)).toBe(cause);
});

test("a leak's history has the NodeClaim that went in mid-launch, and no other", () => {
  const writes = writesOf(
    "test claim x, test claim y, provider scale 0 2, provider bind y b, capi make a, test drop x",
  );
  const violations = [
    { invariant: "machine-leaked", message: "", at: at(100), objects: ["Machine/a"] },
  ];

  const error = { kind: "timeout", unclaimed: ["Machine/a"] };

  const [violation] = judged([ran("it", { violations, writes })]).violations;
  const [failure] = judged([failed("it", error, { writes })]).tests;

  for (const { history } of [violation, failure])
    expect(history.map(({ change }) => change)).toEqual([
      "test claim x",
      "provider scale 0 2",
      "capi make a",
      "test drop x",
    ]);
});

describe("a failure", () => {
  const causeOfFailure = (story, error, more) =>
    judged([failed("it", error, { writes: writesOf(story), ...more })]).tests[0].cause;

  test.each([
    ["launch-never-began", "NodeClaim", "test claim x"],
    ["launch-never-finished", "NodeClaim", "test claim x, provider scale 0 1"],
    ["launch-refused", "scheduling", "provider claim x, provider drop x"],
    ["unknown-provider-id", "Machine", "test claim x, provider bind x a"],
    ["deletion-never-began", "deletion", "capi make a, provider bind x a"],
    ["finalizer-kept", "deletion", "provider bind x a, provider delete a, capi finish a"],
  ])("that is a timeout has the cause %s at the step %s", (cause, step, story) => {
    const stalls = [{ name: "NodeClaim x", step }];
    expect(causeOfFailure(story, { kind: "timeout" }, { stalls })).toBe(cause);
    expect(causeOfFailure(story, { kind: "check" }, { stalls })).toBe("unknown");
  });

  test.each([
    ["machine-finalizer-kept", "provider hold a, provider delete a, capi release a"],
    ["unknown", "provider hold a, provider delete a"],
    ["unknown", "provider hold a, provider delete a, provider release a"],
    ["unknown", "test hold a, provider delete a, capi release a"],
  ])("with a deleted Machine that stays has the cause %s after: %s", (cause, story) => {
    const stalls = ["NodeClaim x", "Machine a"].map((name) => ({ name, step: "deletion" }));
    const whole = `capi hold a, provider bind x a, ${story}`;
    expect(causeOfFailure(whole, { kind: "timeout" }, { stalls })).toBe(cause);
  });

  test("shows a rollout among the writes that led to it", () => {
    const writes = writesOf("test roll-out, capi label a");
    const [{ history }] = judged([failed("it", { kind: "timeout" }, { writes })]).tests;
    expect(history.filter(({ deciding }) => deciding)).toMatchObject([{ change: "test roll-out" }]);
  });

  test("is put down to a violation before it, and not to one after it", () => {
    const race = (second) => ({
      violations: [{ invariant: "controller-crash", cause: "data-race", at: at(second) }],
    });
    expect([99, 110].map((second) => causeOfFailure("test wait", {}, race(second)))).toEqual([
      "data-race",
      "unknown",
    ]);
  });

  test("follows from a stray removal that broke no invariant", () => {
    expect(causeOfFailure("provider scale 2 1, capi delete b")).toBe("scaled-down-unmarked");
  });
});

describe("what the test ordered", () => {
  test.each([
    [true, "test delete b"],
    [true, "test scale 2 1, capi delete b"],
    [true, "capi make b, test roll-out, capi delete b"],
    [false, "test roll-out, capi make b, capi delete b"],
    [false, "test scale 3 2, capi delete a, provider scale 2 1, capi delete b"],
    [false, "test scale 2 1, provider mark b, capi delete b"],
    [false, "test scale 2 1, provider delete b"],
    [false, "provider scale 2 1, capi delete b"],
    [false, "test mark a, test scale 2 1, test delete a, provider scale 1 0, capi delete b"],
    [undefined, "test scale 2 1"],
  ])("the loss of b was ordered (%s) in: %s", (isOrdered, story) => {
    expect(orderedLoss(writesOf(story), "Machine/b")).toBe(isOrdered);
  });

  test("a Machine that the test had replaced does not use up its scale-down", () => {
    const writes = writesOf("capi delete a, test scale 2 1, capi delete b");

    expect(orderedLoss(writes, "Machine/b", new Set(["Machine/a"]))).toBe(true);
    expect(orderedLoss(writes, "Machine/b")).toBe(false);
  });

  test("a provider that comes down from the test's size has not passed the maximum", () => {
    const writes = writesOf("test scale 0 5, provider scale 5 4");

    expect(orderedSize(writes, "MachineDeployment/small", 4)).toBe(true);
  });

  test.each(["test", "provider"])("a size that the %s set", (actor) => {
    expect(orderedSize(writesOf(`${actor} scale 0 4`), "MachineDeployment/small", 4)).toBe(
      actor === "test",
    );
  });
});
