// Builds the suite that the mutants are tested with, as `make test-all` may run them with no network.
import { ensureMutantSuite } from "./build-mutants.ts";

console.log(await ensureMutantSuite());
