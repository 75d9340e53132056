// JavaScript, as it runs before TypeScript can be loaded.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { execArgv, execPath } from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath, URL } from "node:url";

/**
 * Starts the process that does a command's work. It shares the terminal and the process group.
 * @param {string[]} args
 * @returns {import("./messages.ts").Supervised}
 */
export function startSupervised(args) {
  const script = fileURLToPath(new URL("supervised.js", import.meta.url));
  // The pipes carry its messages, the supervisor's orders, and nothing: see supervised.js.
  const child = spawn(execPath, [...execArgv, script, ...args], {
    stdio: ["inherit", "inherit", "inherit", "pipe", "pipe", "pipe"],
  });
  const [, , , messages, orders] = child.stdio;
  for (const pipe of child.stdio.slice(3)) pipe.on("error", () => undefined);
  return {
    child,
    orders,
    lines: on(createInterface(messages), "line", { close: ["close"] }),
    exited: once(child, "exit"),
  };
}
