import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { revise } from "../../engine/judge/revision.ts";
import { Coverage } from "../../engine/soak/coverage.ts";
import { generateCase } from "../../engine/soak/generate.ts";
import { Shrinker } from "../../engine/soak/shrink.ts";
import { shrinkInTurn } from "../../engine/soak/turns.ts";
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

  async function shrunk(lists, fails, { atOnce = 1, mayCut = () => true, leftOut } = {}) {
    const shrinker = new Shrinker(
      lists.map((list) => ({ list })),
      leftOut,
    );
    const replay = async (list) => fails(list);
    await shrinkInTurn([{ shrinker, seconds: 0 }], { replay, atOnce, mayCut });
    return shrinker;
  }

  test("leaves just the steps that the failure needs, in whatever order the replays end, and tries no list that cannot run", () =>
    check(
      fc.asyncProperty(
        fc.nat(),
        fc.nat(),
        fc.integer({ min: 1, max: 9 }),
        fc.scheduler(),
        async (seed, pick, atOnce, scheduler) => {
          const list = generateCase(seed, 1);
          const others = list.steps.filter(({ kind }) => kind !== "end");
          const demand = others.find(({ kind }) => ["scalePods", "createNodeClaim"].includes(kind));
          const needed = others.filter(
            (step, index) => step === demand || index === pick % others.length,
          );
          const fails = scheduler.scheduleFunction(async ({ steps }) => {
            expect(isInOrder(steps)).toBe(true);
            const missing = needed.map(describeStep);
            for (const step of steps) if (describeStep(step) === missing[0]) missing.shift();
            return missing.length === 0;
          });

          const { best, isDone, replays } = await scheduler.waitFor(
            shrunk([list], fails, { atOnce }),
          );

          expect(best.steps.filter(({ kind }) => kind !== "end")).toEqual(needed);
          expect([best.maxSize, isDone, replays]).toEqual([undefined, true, Array(10).fill(true)]);
        },
      ),
    ));

  test("does not accept a list that fails only once", async () => {
    const list = listOf("createNodeClaim", "rollOut");
    const seen = new Set();

    const { best } = await shrunk([list], (each) => seen.size < seen.add(stepsText(each)).size);

    expect(best).toEqual(list);
  });

  test("keeps one of two steps of which either will do", async () => {
    const list = listOf("createNodeClaim", "rollOut", "pauseShape");

    const { best } = await shrunk([list], ({ steps }) => steps.length > 1, { atOnce: 9 });

    expect(best.steps).toHaveLength(2);
  });

  test("begins with the shortest case that fails again", async () => {
    const lists = [
      listOf("createNodeClaim", "pauseShape", "rollOut", "holdLaunches"),
      listOf("createNodeClaim", "pauseClusterApi", "rollOut"),
      listOf("createNodeClaim", "rollOut"),
    ];

    const { best } = await shrunk(lists, (list) => /pause/.test(kindsOf(list).join()));

    expect(kindsOf(best)).toEqual(["createNodeClaim", "pauseClusterApi"]);
  });

  test.each([
    [2, ["createNodeClaim"], 8],
    [3, ["createNodeClaim", "pauseShape"], 10],
  ])("with %d misses in ten, the result is %s", async (misses, kinds, reproduced) => {
    const list = { steps: listOf("createNodeClaim", "pauseShape").steps };
    let tries = 0;
    const fails = ({ steps }) => steps.length > 1 || ++tries <= 2 || tries > 2 + misses;

    const { best, replays } = await shrunk([list], fails, { atOnce: 3 });

    expect([kindsOf(best), replays.length]).toEqual([kinds, 10]);
    expect(replays.filter(Boolean)).toHaveLength(reproduced);
  });

  describe("of a race that was met by chance", () => {
    const resultOf = async (fails, leftOut, list = listOf("createNodeClaim")) => {
      const { best, replays } = await shrunk([list], (each) => fails(kindsOf(each).join(" ")), {
        atOnce: 2,
        leftOut,
      });
      return [kindsOf(best).join(" "), replays.filter(Boolean).length];
    };

    test.each([
      "pauseClusterApi createNodeClaim",
      "holdWrites createNodeClaim createNodeClaim",
      "createNodeClaim holdWatches",
    ])("finds that it is forced by: %s", async (needed) => {
      const pattern = new RegExp(needed.replaceAll(" ", ".*"));

      expect(await resultOf((kinds) => pattern.test(kinds))).toEqual([needed, 10]);
    });

    test.each([
      ["needs", /pauseShape.*holdWatches/, "pauseShape holdWatches createNodeClaim"],
      ["is kept away by", /^(?!.*pauseShape).*holdWatches/, "holdWatches createNodeClaim"],
    ])("forces one that %s the case's own fault", async (_, pattern, kinds) => {
      const list = listOf("pauseShape", "createNodeClaim");

      expect(await resultOf((each) => pattern.test(each), [], list)).toEqual([kinds, 10]);
    });

    test("adds no fault to a list that fails reliably, and none that the stack cannot take", async () => {
      const needsProvider = (kinds) => kinds.includes("holdWrites");

      expect(await resultOf(() => true)).toEqual(["createNodeClaim", 10]);
      expect(await resultOf(needsProvider, providerSteps)).toEqual(["createNodeClaim", 0]);
    });
  });

  test.each([
    ["measures what it has when the time for cuts is up", () => true, 10],
    ["ends with what it has when no more can run", (tries) => tries <= 4 || undefined, 2],
  ])("%s", async (_, fails, replays) => {
    const list = listOf("createNodeClaim", "rollOut", "pauseShape", "holdLaunches");
    let tries = 0;

    const shrinker = await shrunk([list], () => fails(++tries), { mayCut: () => tries < 3 });

    expect([kindsOf(shrinker.best), shrinker.replays.length, shrinker.isDone]).toEqual([
      ["createNodeClaim", "rollOut"],
      replays,
      false,
    ]);
  });

  test("cuts the shortest finding first, and measures none while another waits to be cut", async () => {
    const findings = [
      listOf("createNodeClaim", "rollOut", "pauseShape"),
      listOf("createNodeClaim", "rollOut"),
    ].map((list, index) => ({ index, shrinker: new Shrinker([{ list }]), seconds: 0 }));
    const order = [];
    const replay = async (_, { index, shrinker }) =>
      order.push(`${shrinker.isDone ? "measure" : "cut"} ${index}`) > 0;

    await shrinkInTurn(findings, { replay, atOnce: 1, mayCut: () => true });

    expect(order.filter((each, place) => each !== order[place - 1]).slice(0, 3)).toEqual([
      "cut 1",
      "cut 0",
      "measure 1",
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
