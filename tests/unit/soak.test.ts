import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { revise } from "../../engine/judge/revision.ts";
import { Coverage } from "../../engine/soak/coverage.ts";
import { generateCase } from "../../engine/soak/generate.ts";
import { Shrinker } from "../../engine/soak/shrink.ts";
import { describeStep, stepsText } from "../../engine/steps/list/file.ts";
import { isInOrder } from "../../engine/steps/list/order.ts";
import { isFault, providerSteps, stepFields } from "../../engine/steps/list/schema.ts";
import { check } from "./support/property.ts";
import { failed, judged } from "./support/reports.ts";

const kindsOf = ({ steps }) => steps.map(({ kind }) => kind);
const cases = (seed, leftOut) =>
  Array.from({ length: 100 }, (_, n) => generateCase(seed, n + 1, leftOut));

describe("the cases", () => {
  test("depend on the seed and their number alone", () => {
    const texts = (seed) => cases(seed).map((list) => stepsText(list));

    expect(texts(1)).toEqual(texts(1));
    expect(new Set([...texts(1), ...texts(2)]).size).toBeGreaterThan(190);
  });

  test.each([
    ["before", 2, 1],
    ["within", 82, -2],
  ])("begin each fault %s a launch and a deletion, from case %d on", (_, first, toAction) => {
    const aims = Array.from({ length: 40 }, (_, n) => {
      const { steps } = generateCase(1, first + 2 * n);
      const place = steps.findIndex(isFault);
      return [steps[place].kind, steps[place].resource, steps[place + toAction].kind];
    });

    const faultsOn = (...actions) =>
      new Set(aims.filter((aim) => actions.includes(aim[2])).map((aim) => aim[0] + aim[1])).size;
    expect([faultsOn("scalePods", "createNodeClaim"), faultsOn("deleteNodeClaim")]).toEqual([
      20, 20,
    ]);
  });

  test("have every kind of step between them, but for those that the stack cannot take", () => {
    const used = (leftOut) => new Set(cases(1, leftOut).flatMap(kindsOf));
    const unused = (kinds) => Object.keys(stepFields).filter((kind) => !kinds.has(kind));

    expect(unused(used([]))).toEqual(["waitFor"]);
    expect(unused(used(providerSteps)).sort()).toEqual([...providerSteps, "waitFor"].sort());
  });
});

describe("shrinking", () => {
  const listOf = (...kinds) => ({ maxSize: 1, steps: kinds.map((kind) => ({ kind, shape: "a" })) });

  test("leaves just the steps that the failure needs, and tries no list that cannot run", () =>
    check(
      fc.asyncProperty(
        fc.nat(),
        fc.nat(),
        fc.integer({ min: 1, max: 5 }),
        async (seed, pick, width) => {
          const list = generateCase(seed, 1);
          const others = list.steps.filter(({ kind }) => kind !== "end");
          const demand = others.find(({ kind }) => ["scalePods", "createNodeClaim"].includes(kind));
          const needed = others.filter(
            (step, index) => step === demand || index === pick % others.length,
          );
          const shrinker = new Shrinker([{ list }]);
          const replay = async ({ steps }) => {
            expect(isInOrder(steps)).toBe(true);
            const missing = needed.map(describeStep);
            for (const step of steps) if (describeStep(step) === missing[0]) missing.shift();
            return missing.length === 0;
          };

          await shrinker.shrink(replay, () => width);

          expect(shrinker.best.steps.filter(({ kind }) => kind !== "end")).toEqual(needed);
          expect([shrinker.best.maxSize, shrinker.isDone]).toEqual([undefined, true]);
        },
      ),
    ));

  test("does not accept a list that fails only once", async () => {
    const list = listOf("createNodeClaim", "rollOut");
    const seen = new Set();
    const shrinker = new Shrinker([{ list }]);

    await shrinker.shrink(
      async (each) => seen.size < seen.add(stepsText(each)).size,
      () => 1,
    );

    expect(shrinker.best).toEqual(list);
  });

  test("keeps one of two steps of which either will do", async () => {
    const shrinker = new Shrinker([{ list: listOf("createNodeClaim", "rollOut", "pauseShape") }]);

    await shrinker.shrink(
      async ({ steps }) => steps.length > 1,
      () => 9,
    );

    expect(shrinker.best.steps).toHaveLength(2);
  });

  test("begins with the shortest case that fails again", async () => {
    const lists = [
      listOf("createNodeClaim", "pauseShape", "rollOut", "holdLaunches"),
      listOf("createNodeClaim", "pauseClusterApi", "rollOut"),
      listOf("createNodeClaim", "rollOut"),
    ];
    const shrinker = new Shrinker(lists.map((list) => ({ list })));

    await shrinker.shrink(
      async (list) => kindsOf(list).some((kind) => kind.startsWith("pause")),
      () => 1,
    );

    expect(kindsOf(shrinker.best)).toEqual(["createNodeClaim", "pauseClusterApi"]);
  });

  test.each([
    [2, ["createNodeClaim"], 8],
    [3, ["createNodeClaim", "pauseShape"], 10],
  ])("with %d misses in ten, the result is %s", async (misses, kinds, reproduced) => {
    const shrinker = new Shrinker([
      { list: { steps: listOf("createNodeClaim", "pauseShape").steps } },
    ]);
    let missed = 0;

    await shrinker.shrink(
      async () => true,
      () => 1,
    );
    await shrinker.measure(
      async ({ steps }) => steps.length > 1 || ++missed > misses,
      () => 3,
    );

    expect(kindsOf(shrinker.best)).toEqual(kinds);
    expect(shrinker.replays).toHaveLength(10);
    expect(shrinker.replays.filter(Boolean)).toHaveLength(reproduced);
  });

  describe("of a race that was met by chance", () => {
    const resultOf = async (fails, leftOut) => {
      const shrinker = new Shrinker([{ list: listOf("createNodeClaim") }]);
      const replay = async (list) => fails(kindsOf(list).join(" "));
      await shrinker.shrink(replay, () => 2);
      const isForced = await shrinker.force(replay, () => 2, leftOut);
      await shrinker.measure(replay, () => 2);
      return [isForced, kindsOf(shrinker.best).join(" "), shrinker.replays.filter(Boolean).length];
    };

    test.each([
      "pauseClusterApi createNodeClaim",
      "holdWrites createNodeClaim createNodeClaim",
      "createNodeClaim holdWatches",
    ])("finds that it is forced by: %s", async (needed) => {
      const pattern = new RegExp(needed.replaceAll(" ", ".*"));

      expect(await resultOf((kinds) => pattern.test(kinds))).toEqual([true, needed, 10]);
    });

    test("adds no fault to a list that fails reliably, and none that the stack cannot take", async () => {
      const needsProvider = (kinds) => kinds.includes("holdWrites");

      expect(await resultOf(() => true)).toEqual([false, "createNodeClaim", 10]);
      expect(await resultOf(needsProvider, providerSteps)).toEqual([false, "createNodeClaim", 0]);
    });
  });

  test("ends with what it has when the time is up", async () => {
    const shrinker = new Shrinker([
      { list: listOf("createNodeClaim", "rollOut", "pauseShape", "holdLaunches") },
    ]);
    let replays = 0;

    await shrinker.shrink(
      async () => (++replays <= 2 ? true : undefined),
      () => 1,
    );

    expect([kindsOf(shrinker.best), shrinker.replays, shrinker.isDone]).toEqual([
      ["createNodeClaim", "rollOut"],
      [true, true],
      false,
    ]);
  });
});

test("two steps meet only if both took effect, with no rest between them", () => {
  const coverage = new Coverage();
  const rest = { kind: "allow", state: "rest" };
  coverage.add(
    new Map([
      [{ kind: "scalePods" }, true],
      [{ kind: "pauseShape" }, true],
      [rest, true],
      [{ kind: "remediate" }, false],
      [{ kind: "rollOut" }, true],
    ]),
  );

  const counted = (counts) => Object.keys(counts).filter((key) => counts[key] === 1);
  expect(counted(coverage.counts().steps)).toEqual(["scalePods", "rollOut", "pauseShape"]);
  expect(counted(coverage.counts().pairs)).toEqual([
    "pauseShape + scalePods",
    "pauseShape + rollOut",
  ]);
});

describe("known bugs", () => {
  const leak = { cause: "replacement-unclaimed" };

  test("excuse in the soak what they do in their own tests, and nothing else", () => {
    const bugs = [{ name: "a", reason: "b", shownBy: ["contract: c"], shownAs: [leak.cause] }];
    const verdictOn = (id, error) => judged([failed(id, error)], { bugs }).verdict;

    expect(verdictOn("soak: case 1 of seed 1", leak)).toBe("pass");
    expect(verdictOn("soak: case 1 of seed 1", { cause: "never-released" })).toBe("fail");
    expect(verdictOn("mine.steps.yaml: d", leak)).toBe("fail");
  });

  test("that `rig expect` adds name no case, as another seed has others", () => {
    const { added } = revise([], [judged([failed("soak: case 1 of seed 1", leak)])]);

    expect(added).toMatchObject([{ flakyIn: ["soak"], shownAs: [leak.cause] }]);
    expect(added[0].shownBy).toBeUndefined();
  });
});
