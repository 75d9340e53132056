// Builds and downloads what the measures need beyond `make setup`. They run with no network.
import { buildMissing } from "../scripts/build.ts";
import { plan } from "../scripts/prepare.ts";
import { fail } from "./fail.ts";
import { baselineProvider } from "./stack.ts";

try {
  // A plan fetches the CRDs of the release that the provider was built on.
  if (baselineProvider) await plan("bench", { provider: baselineProvider });
  await buildMissing([{ build: "stock-kubemark" }]);
} catch (error) {
  fail(error);
}
