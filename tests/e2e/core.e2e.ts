import { runSpec, testEachSpec } from "../../engine/testing.ts";

await testEachSpec(runSpec);
