// Runs `go` with the settings of the rig's builds, so that tests and vet reuse what those compiled.
import { execa } from "execa";
import { goEnv } from "../lib/toolchain/go.ts";
import { goRoot } from "../lib/toolchain/versions.ts";

const options = { cwd: goRoot, env: goEnv, stdio: "inherit", reject: false } as const;
process.exitCode = (await execa("go", process.argv.slice(2), options)).exitCode ?? 1;
