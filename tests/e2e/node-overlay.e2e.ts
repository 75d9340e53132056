import {
  createNodePool,
  expect,
  hasCondition,
  kinds,
  lonePods,
  nodesUnder,
  refusalOf,
  release,
  test,
  type TestContext,
  waitFor,
} from "../../engine/testing.ts";
import {
  createOverlay,
  expectAccepted,
  overlaidPool,
  overlayChangesTheChoice,
  overlayNeeds,
  verdictOn,
} from "./shared/overlays.ts";

const options = { feature: "overlays", needs: overlayNeeds } as const;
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

test(
  "a price overlay changes which shape is launched, until it is removed",
  async (context) => {
    const { usual, launch } = await overlayChangesTheChoice(context);

    await context.world.workload.delete(kinds.nodeOverlay, { metadata: { name: "dear" } });
    // A removal leaves no status to wait for. Core judges all overlays at once, so another's will do.
    await expectAccepted(context, "no-change", {});
    expect(await launch(), "the shape launched after the overlay was removed").toBe(usual);
  },
  options,
);

test(
  "a capacity overlay lets a pod with an extended resource schedule",
  async (context) => {
    const { world, signal } = context;
    await createNodePool(context, overlaidPool);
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
  },
  options,
);

test(
  "of two overlays that conflict, one is reported",
  async (context) => {
    await createNodePool(context, overlaidPool);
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
  },
  options,
);
