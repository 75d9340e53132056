// Builds and downloads what the measures need beyond `make setup`. They run with no network.
import { buildMissing } from "../cli/build.ts";
import { resolveStack } from "../cli/prepare.ts";
import { fail } from "./fail.ts";
import { baselineProvider } from "./stack.ts";

try {
  // This fetches the CRDs of the release that the provider was built on.
  if (baselineProvider) await resolveStack("bench", { provider: baselineProvider });
  await buildMissing([{ build: "stock-kubemark" }]);
} catch (error) {
  fail(error);
}
