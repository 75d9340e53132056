import type { TestContext } from "../../../engine/testing.ts";

/** No contract says where prices come from. To miss the rig's is a failure only of a provider that is said to read them. */
export function missesPrices({ stack, unsupported }: TestContext, failure: Error): never {
  if (stack.settings.priceAnnotation ?? stack.subject?.selfTest) throw failure;
  return unsupported(
    `${failure.message} If the provider reads prices from an annotation, give --price-annotation.`,
  );
}
