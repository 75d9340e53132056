#!/usr/bin/env node
import { argv, exit, platform, stderr } from "node:process";
import { startSupervised } from "../cli/supervisor/start.js";

if (platform === "win32") {
  stderr.write("The rig does not run on Windows itself. Use WSL2: https://aka.ms/wsl\n");
  exit(3);
}

const runUsersCode = ["run", "up", "test", "exec", "stage", "list", "preview"];
const args = argv.slice(2);
const command = args.find((arg) => arg !== "--");
// Started first, so that the two processes load side by side.
const supervised = runUsersCode.includes(command) && startSupervised(args);

(await import("tsx/esm/api")).register();
if (supervised) await (await import("../cli/supervisor/supervise.ts")).supervise(supervised);
// `rig github STEP` is for the action and the workflows, and has a command line of its own.
else await import(command === "github" ? "../scripts/github/main.ts" : "../cli/main.ts");
