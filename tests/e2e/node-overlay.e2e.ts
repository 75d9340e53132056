import semver from "semver";
import { expect } from "vitest";
import {
  type Conditioned,
  createNodePool,
  expectSignOfLife,
  hasCondition,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  nodeOverlay,
  nodesUnder,
  oneOf,
  overlaySchema,
  owned,
  providerLog,
  refusalOf,
  release,
  test,
  type TestContext,
  waitFor,
} from "../../engine/testing.ts";

const firstWithOverlays = "1.7.0";
const pool = "overlaid";
const keepNodes = { consolidateAfter: "Never" };
const widget = "rig.karpenter.sh/widget";

test("NodeOverlay is served, with the overlays that the stack declares", isServed, {
  subject: "platform",
});

async function isServed(context: TestContext): Promise<void> {
  if (!context.stack.subject) context.skip("The stack has no Karpenter CRDs (until: platform).");
  const { workload } = context.world;
  expect(await workload.serves(kinds.nodeOverlay), "whether NodeOverlay is served").toBe(true);
  const present = (await workload.list(kinds.nodeOverlay)).map(({ metadata }) => metadata.name);
  const declared = context.stack.settings.overlays.map(({ name }) => name);
  expect(present).toEqual(expect.arrayContaining(declared));
}

test("a price overlay changes which shape is launched, until it is removed", async (context) => {
  needOverlays(context);
  const shapes = context.stack.settings.shapes.filter(
    (shape) => shape.capacityType === "on-demand",
  );
  const pair = shapes.slice(0, 2).map(({ name }) => name);
  if (pair.length < 2) context.skip("It needs two on-demand shapes to choose from.");
  const launch = async (): Promise<string> => {
    await context.world.workload.create(lonePods("priced", 1));
    const [node] = await nodesUnder(context, 1);
    await release(context);
    return labelOf(node, instanceType) ?? "no shape";
  };
  await createNodePool(context, pool, keepNodes, [oneOf(instanceType, ...pair)]);
  const usual = await launch();

  await expectAccepted(context, "dear", { price: 1000 }, oneOf(instanceType, usual));
  expect(await launch(), `the shape launched while ${usual} costs 1000`).not.toBe(usual);

  await context.world.workload.delete(kinds.nodeOverlay, { metadata: { name: "dear" } });
  // A removal leaves no status to wait for. Core judges all overlays at once, so another's will do.
  await expectAccepted(context, "no-change", {});
  expect(await launch(), "the shape launched after the overlay was removed").toBe(usual);
});

test("a capacity overlay lets a pod with an extended resource schedule", async (context) => {
  const { world, signal } = context;
  needOverlays(context);
  await createNodePool(context, pool, keepNodes);
  await expectAccepted(context, "no-change", {});
  const needy = lonePods("needy", 1, { limits: { [widget]: "1" } });
  expect(await refusalOf(context, needy), "Karpenter's refusal").toContain(widget);
  await release(context);

  const capacity = { [widget]: "2" };
  await expectAccepted(context, "widgets", { capacity });
  expect(await refusalOf(context, needy), "Karpenter's refusal").toBeUndefined();

  // An overlay only promises the resource. This plays the device plugin that provides it.
  const hasNode = (): true | string =>
    world.nodes.list().some((node) => hasCondition(node, "Ready")) || "no Ready Node";
  await waitFor("the launched Node", hasNode, { seconds: 90, signal });
  for (const { metadata } of world.nodes.list())
    await world.workload.patchNodeStatus(metadata.name, { capacity, allocatable: capacity });
  await nodesUnder(context, 1);
});

test("of two overlays that conflict, one is reported", async (context) => {
  needOverlays(context);
  await createNodePool(context, pool, keepNodes);
  await expectAccepted(context, "rival-a", { price: 1 });
  await createOverlay(context, "rival-b", { price: 2 });

  const oneConflicts = async (): Promise<true | string> => {
    const verdicts = await Promise.all(
      ["rival-a", "rival-b"].map((each) => verdictOn(context, each)),
    );
    return verdicts.toSorted().join() === "Conflict,accepted" || verdicts.join(" and ");
  };
  await waitFor("one overlay to be reported as a Conflict", oneConflicts, {
    seconds: 30,
    signal: context.signal,
  });
});

function needOverlays(context: TestContext): void {
  const { subject, settings } = context.stack;
  const core = subject?.karpenterVersion ?? "";
  if (semver.valid(core) && semver.lt(core, firstWithOverlays)) {
    context.skip(`The provider's core, ${core}, predates NodeOverlay (v${firstWithOverlays}).`);
  }
  if (!(subject?.featureGates ?? settings.featureGates).NodeOverlay) {
    context.skip("The NodeOverlay gate is off. Give --feature-gates NodeOverlay=true.");
  }
}

/** It applies to this scenario's NodePool alone, and outweighs what the stack declares. */
function createOverlay(
  context: TestContext,
  name: string,
  spec: object,
  ...more: object[]
): Promise<void> {
  const requirements = [oneOf("karpenter.sh/nodepool", pool), ...more];
  const overlay = overlaySchema.parse({ name, requirements, weight: 10_000, ...spec });
  return context.world.workload.create(owned(nodeOverlay(overlay)));
}

async function expectAccepted(...args: Parameters<typeof createOverlay>): Promise<void> {
  const [context, name] = args;
  const log = providerLog(context);
  await createOverlay(...args);
  let verdict: string | undefined;
  const isJudged = async (): Promise<true | string> =>
    (verdict = await verdictOn(context, name)) !== undefined || "it has no status";
  await expectSignOfLife(
    `the provider to judge the overlay ${name}`,
    isJudged,
    log,
    context.signal,
  );
  expect(verdict, `the verdict on the overlay ${name}`).toBe("accepted");
}

async function verdictOn({ world }: TestContext, name: string): Promise<string | undefined> {
  const overlay = await world.workload.get<Conditioned>(kinds.nodeOverlay, name);
  const found = overlay?.status?.conditions?.find(({ type }) => type === "ValidationSucceeded");
  return { True: "accepted", False: found?.reason }[found?.status ?? ""];
}
