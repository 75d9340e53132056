// Builds and downloads what the chosen measures need beyond `make setup`. They run with no network.
import { chosen } from "./chosen.ts";
import { fail } from "./fail.ts";

try {
  for (const { measure } of chosen()) await measure.prepare?.();
} catch (error) {
  fail(error);
}
