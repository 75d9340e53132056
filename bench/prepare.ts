// Builds and downloads what the measures need beyond `make setup`. They run with no network.
import { resolve } from "node:path";
import { buildMissing } from "../scripts/build.ts";
import { plan } from "../scripts/prepare.ts";
import { fail } from "./fail.ts";

try {
  const { RIG_PROVIDER: provider } = process.env;
  // A plan fetches the CRDs of the release that the provider was built on.
  if (provider) await plan("bench", { provider: resolve(provider) });
  await buildMissing([{ build: "stock-kubemark" }]);
} catch (error) {
  fail(error);
}
