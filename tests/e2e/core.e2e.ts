import { selectSpecs } from "../../lib/core-specs.ts";
import { ensureSuite } from "../../lib/toolchain/suite.ts";
import { runSpec } from "./support/ginkgo.ts";
import { stack } from "./support/stack.ts";
import { test } from "./support/test.ts";

const { settings, subject } = stack;
if (!subject)
  throw new Error("Core's suite needs a provider. Run `rig up --until karpenter` first.");
const suite = await ensureSuite(settings, subject);

for (const spec of await selectSpecs(suite, settings)) {
  test(spec, async ({ signal, skip }) => {
    const skipped = await runSpec(suite, spec, signal);
    if (skipped !== undefined) skip(skipped);
  });
}
