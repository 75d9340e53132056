import { testRandomSteps } from "../../engine/built-in.ts";

testRandomSteps("the search of random steps");
