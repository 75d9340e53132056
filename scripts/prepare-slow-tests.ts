// Builds what the slow tests need beyond `make setup`, as `make test-all` may run them with no network.
import { ensureMutantSuite } from "./build-mutants.ts";
import { firstRelease, setUpRelease } from "./releases.ts";

await ensureMutantSuite();
await setUpRelease(firstRelease);
