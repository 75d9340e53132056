import { checkSuiteCanRun, runSpec, testEachSpec, vacuity } from "../../engine/testing.ts";

await testEachSpec(async (context, spec) => {
  await checkSuiteCanRun(context);
  await runSpec(context, spec);
  context.observations.vacuous = vacuity(spec, context.activity);
});
