// The one file that the stage gives vitest, which would never let the tests of two files overlap.
import { inject } from "vitest";
import { declaring } from "./test.ts";

for (const scenario of inject("scenarios") ?? []) {
  declaring.scenario = scenario;
  await import(`../${scenario}.e2e.ts`);
}
