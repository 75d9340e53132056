#!/usr/bin/env node
import { argv, exit, platform, stderr } from "node:process";
import { register } from "tsx/esm/api";

if (platform === "win32") {
  stderr.write("The rig does not run on Windows itself. Use WSL2: https://aka.ms/wsl\n");
  exit(3);
}

register();
// `rig github STEP` is for the action and the workflows, and has a command line of its own.
await import(argv[2] === "github" ? "../scripts/github/main.ts" : "../cli/main.ts");
