import semver from "semver";
import { expect } from "vitest";
import { nodeOverlay, overlaySchema } from "../../lib/settings/overlay.ts";
import { waitFor } from "../../lib/wait.ts";
import { lonePods, owned } from "./support/defaults.ts";
import { type Conditioned, hasCondition, kinds } from "./support/objects.ts";
import { expectSignOfLife, providerLog } from "./support/preflight.ts";
import {
  createNodePool,
  instanceType,
  labelOf,
  needProvider,
  nodesUnder,
  oneOf,
  refusalOf,
  release,
} from "./support/provisioning.ts";
import type { Scene } from "./support/scene.ts";
import { test } from "./support/test.ts";

const firstWithOverlays = "1.7.0";
const pool = "overlaid";
const keepNodes = { consolidateAfter: "Never" };
const widget = "rig.karpenter.sh/widget";

test("NodeOverlay is served, with the overlays that the stack declares", async (scene) => {
  needProvider(scene);
  const { workload } = scene.world;
  expect(await workload.serves(kinds.nodeOverlay), "whether NodeOverlay is served").toBe(true);
  const present = (await workload.list(kinds.nodeOverlay)).map(({ metadata }) => metadata.name);
  const declared = scene.stack.settings.overlays.map(({ name }) => name);
  expect(present).toEqual(expect.arrayContaining(declared));
});

test("a price overlay changes which shape is launched, until it is removed", async (scene) => {
  needOverlays(scene);
  const shapes = scene.stack.settings.shapes.filter((shape) => shape.capacityType === "on-demand");
  const pair = shapes.slice(0, 2).map(({ name }) => name);
  if (pair.length < 2) scene.skip("It needs two on-demand shapes to choose from.");
  const launch = async (): Promise<string> => {
    await scene.world.workload.create(lonePods("priced", 1));
    const [node] = await nodesUnder(scene, 1);
    await release(scene);
    return labelOf(node, instanceType) ?? "no shape";
  };
  await createNodePool(scene, pool, keepNodes, [oneOf(instanceType, ...pair)]);
  const usual = await launch();

  await expectAccepted(scene, "dear", { price: 1000 }, oneOf(instanceType, usual));
  expect(await launch(), `the shape launched while ${usual} costs 1000`).not.toBe(usual);

  await scene.world.workload.delete(kinds.nodeOverlay, { metadata: { name: "dear" } });
  // A removal leaves no status to wait for. Core judges all overlays at once, so another's will do.
  await expectAccepted(scene, "no-change", {});
  expect(await launch(), "the shape launched after the overlay was removed").toBe(usual);
});

test("a capacity overlay lets a pod with an extended resource schedule", async (scene) => {
  const { world, signal } = scene;
  needOverlays(scene);
  await createNodePool(scene, pool, keepNodes);
  await expectAccepted(scene, "no-change", {});
  const needy = lonePods("needy", 1, { limits: { [widget]: "1" } });
  expect(await refusalOf(scene, needy), "Karpenter's refusal").toContain(widget);
  await release(scene);

  const capacity = { [widget]: "2" };
  await expectAccepted(scene, "widgets", { capacity });
  expect(await refusalOf(scene, needy), "Karpenter's refusal").toBeUndefined();

  // An overlay only promises the resource. This plays the device plugin that provides it.
  const hasNode = (): true | string =>
    world.nodes.list().some((node) => hasCondition(node, "Ready")) || "no Ready Node";
  await waitFor("the launched Node", hasNode, { seconds: 90, signal });
  for (const { metadata } of world.nodes.list())
    await world.workload.patchNodeStatus(metadata.name, { capacity, allocatable: capacity });
  await nodesUnder(scene, 1);
});

test("of two overlays that conflict, one is reported", async (scene) => {
  needOverlays(scene);
  await createNodePool(scene, pool, keepNodes);
  await expectAccepted(scene, "rival-a", { price: 1 });
  await createOverlay(scene, "rival-b", { price: 2 });

  const oneConflicts = async (): Promise<true | string> => {
    const verdicts = await Promise.all(
      ["rival-a", "rival-b"].map((each) => verdictOn(scene, each)),
    );
    return verdicts.toSorted().join() === "Conflict,accepted" || verdicts.join(" and ");
  };
  await waitFor("one overlay to be reported as a Conflict", oneConflicts, {
    seconds: 30,
    signal: scene.signal,
  });
});

function needOverlays(scene: Scene): void {
  needProvider(scene);
  const { subject, settings } = scene.stack;
  const core = subject?.karpenterVersion ?? "";
  if (semver.valid(core) && semver.lt(core, firstWithOverlays)) {
    scene.skip(`The provider's core, ${core}, predates NodeOverlay (v${firstWithOverlays}).`);
  }
  if (!(settings.featureGates.NodeOverlay ?? subject?.selfTest)) {
    scene.skip("The NodeOverlay gate is off. Give --feature-gates NodeOverlay=true.");
  }
}

/** It applies to this scenario's NodePool alone, and outweighs what the stack declares. */
function createOverlay(scene: Scene, name: string, spec: object, ...more: object[]): Promise<void> {
  const requirements = [oneOf("karpenter.sh/nodepool", pool), ...more];
  const overlay = overlaySchema.parse({ name, requirements, weight: 10_000, ...spec });
  return scene.world.workload.create(owned(nodeOverlay(overlay)));
}

async function expectAccepted(...args: Parameters<typeof createOverlay>): Promise<void> {
  const [scene, name] = args;
  const log = providerLog(scene);
  await createOverlay(...args);
  let verdict: string | undefined;
  const isJudged = async (): Promise<true | string> =>
    (verdict = await verdictOn(scene, name)) !== undefined || "it has no status";
  await expectSignOfLife(`the provider to judge the overlay ${name}`, isJudged, log, scene.signal);
  expect(verdict, `the verdict on the overlay ${name}`).toBe("accepted");
}

async function verdictOn({ world }: Scene, name: string): Promise<string | undefined> {
  const overlay = await world.workload.get<Conditioned>(kinds.nodeOverlay, name);
  const found = overlay?.status?.conditions?.find(({ type }) => type === "ValidationSucceeded");
  return { True: "accepted", False: found?.reason }[found?.status ?? ""];
}
