#!/usr/bin/env node
import { argv } from "node:process";
import { register } from "tsx/esm/api";

register();
// `rig github STEP` is for the action and the workflows, and has a command line of its own.
await import(argv[2] === "github" ? "../scripts/github/main.ts" : "../cli/main.ts");
