import { jobOf } from "../../lib/suite/schedule.ts";
import { vacuity } from "../../lib/suite/spec-facts.ts";
import { selectSpecs } from "../../lib/suite/specs.ts";
import { ensureSuite } from "../../lib/toolchain/suite.ts";
import { runSpec } from "./support/ginkgo.ts";
import { checkSuiteCanRun } from "./support/preflight.ts";
import { plan, stack } from "./support/run.ts";
import { test } from "./support/test.ts";

const { settings, subject } = stack;
if (!subject)
  throw new Error("Core's suite needs a provider. Run `rig up --until karpenter` first.");
const suite = plan.core?.suite ?? (await ensureSuite(settings, subject));

for (const spec of plan.core?.specs ?? (await selectSpecs(suite, settings)).selected) {
  test(
    spec,
    async (scene) => {
      await checkSuiteCanRun(scene, subject);
      await runSpec(suite, spec, scene);
      scene.observations.vacuous = vacuity(spec, scene.activity.sawNodeClaim);
    },
    { job: jobOf(spec, settings.suite) },
  );
}
