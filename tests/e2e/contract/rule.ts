import { causedBy } from "../../../engine/built-in.ts";
import {
  CheckFailed,
  type Claims,
  instanceType,
  labelOf,
  type Management,
  type Node,
  nodesUnder,
  oneOf,
  type Shape,
  test,
  type TestContext,
  type TestOptions,
} from "../../../engine/testing.ts";

/** A hollow node is up in a few seconds. A busy host, or a leak that may yet be collected, gets more. */
export const stepSeconds = 20;

/** Makes a shape the first choice of a provider that goes by price, as its name does by the alphabet. */
export const cheapest = { price: 0.001 };

interface Basis extends Pick<TestOptions, "seconds" | "feature"> {
  /** The contract that it cites, or the harm that it names. A failure quotes it. */
  because: string;
}

export function rule(
  name: string,
  { because, ...options }: Basis,
  body: (context: TestContext) => Promise<void>,
): void {
  const explained = (context: TestContext): Promise<void> =>
    body(context).catch((error: unknown) => {
      if (error instanceof CheckFailed) error.message += `\nWhy it matters: ${because}`;
      throw error;
    });
  test(name, explained, { ...options, resetsOnFailure: true });
}

export function anyOf(...shapes: Shape[]): ReturnType<typeof oneOf>[] {
  return [oneOf(instanceType, ...shapes.map(({ name }) => name))];
}

export function addShapes<const T extends readonly Parameters<Management["addShape"]>[0][]>(
  management: Management,
  all: T,
): Promise<{ -readonly [K in keyof T]: Shape }> {
  const adding = Promise.all(all.map((fields) => management.addShape(fields)));
  return adding as Promise<{ -readonly [K in keyof T]: Shape }>;
}

export function podsRun(context: TestContext, pods: number): Promise<Node[]> {
  return nodesUnder(context, pods, undefined, stepSeconds);
}

export function nodeOf({ world }: TestContext, claims: Claims, name: string): Node {
  const id = claims.get(name)?.status?.providerID;
  const node = world.nodes.list().find(({ spec }) => spec?.providerID === id);
  if (!node) throw new CheckFailed(`No Node has ${id}, the provider ID of NodeClaim ${name}.`);
  return node;
}

/** Goes by the Node, as the NodeClaim says only what the provider reports. */
export function expectShape(what: string, node: Node | undefined, { name }: Shape): void {
  const launched = labelOf(node, instanceType);
  if (launched === name) return;
  throw causedBy("wrong-shape", new CheckFailed(`${what} got ${launched}, and only ${name} fits.`));
}

/** Waits until the NodeClaim is Initialized, on a machine of this shape. */
export async function gets(
  context: TestContext,
  claims: Claims,
  name: string,
  shape: Shape,
): Promise<void> {
  await claims.initialized(name, stepSeconds);
  expectShape(`NodeClaim ${name}`, nodeOf(context, claims, name), shape);
}
