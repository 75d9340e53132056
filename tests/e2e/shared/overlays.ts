import {
  expectSignOfLife,
  firstCoreWithOverlays,
  nodeOverlay,
  overlaySchema,
  providerLog,
} from "../../../engine/built-in.ts";
import {
  type Conditioned,
  createNodePool,
  expect,
  instanceType,
  kinds,
  labelOf,
  lonePods,
  type Needs,
  nodesUnder,
  oneOf,
  owned,
  release,
  type TestContext,
  usableShapes,
} from "../../../engine/testing.ts";

export const overlaidPool = "overlaid";
export const overlayNeeds: Needs = { core: firstCoreWithOverlays, featureGates: ["NodeOverlay"] };

/** Launches one of two shapes, makes it dear, and expects the other. Returns the first, and the step that launches. */
export async function overlayChangesTheChoice(
  context: TestContext,
): Promise<{ usual: string; launch: () => Promise<string> }> {
  const pair = usableShapes(context)
    .slice(0, 2)
    .map(({ name }) => name);
  if (pair.length < 2) context.skip("It needs two shapes to choose from.");
  const launch = async (): Promise<string> => {
    await context.world.workload.create(lonePods("priced", 1));
    const [node] = await nodesUnder(context, 1);
    await release(context);
    return labelOf(node, instanceType) ?? "no shape";
  };
  await createNodePool(context, overlaidPool, { requirements: [oneOf(instanceType, ...pair)] });
  const usual = await launch();

  await expectAccepted(context, "dear", { price: 1000 }, oneOf(instanceType, usual));
  expect(await launch(), `the shape launched while ${usual} costs 1000`).not.toBe(usual);
  return { usual, launch };
}

/** It applies to this scenario's NodePool alone, and outweighs what the stack declares. */
export function createOverlay(
  context: TestContext,
  name: string,
  spec: object,
  ...more: object[]
): Promise<void> {
  const requirements = [oneOf("karpenter.sh/nodepool", overlaidPool), ...more];
  const overlay = overlaySchema.parse({ name, requirements, weight: 10_000, ...spec });
  return context.world.workload.create(owned(nodeOverlay(overlay)));
}

export async function expectAccepted(...args: Parameters<typeof createOverlay>): Promise<void> {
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

export async function verdictOn({ world }: TestContext, name: string): Promise<string | undefined> {
  const overlay = await world.workload.get<Conditioned>(kinds.nodeOverlay, name);
  const found = overlay?.status?.conditions?.find(({ type }) => type === "ValidationSucceeded");
  return { True: "accepted", False: found?.reason }[found?.status ?? ""];
}
