// Builds the suite that the mutants are tested with, as `make test-all` may run them with no network.
import { projectRoot } from "../lib/paths.ts";
import { parseSettings } from "../lib/settings/index.ts";
import { resolveProvider } from "../lib/slots/provider.ts";
import { ensureSuite } from "../lib/toolchain/suite.ts";
import { mutantSuite } from "./build-mutants.ts";

const settings = parseSettings({ coreVersion: mutantSuite }, projectRoot);
const { subject } = await resolveProvider(settings);
console.log(await ensureSuite(settings, subject));
