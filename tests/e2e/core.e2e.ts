import { advanced, testEachSpec } from "../../engine/testing.ts";

const { checkSuiteCanRun, runSpec, vacuity } = advanced;

await testEachSpec(async (context, spec) => {
  await checkSuiteCanRun(context);
  await runSpec(context, spec);
  context.observations.vacuous = vacuity(spec, context.activity);
});
