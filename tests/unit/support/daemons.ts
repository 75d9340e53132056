import { existsSync, readFileSync } from "node:fs";
import { expect } from "vitest";

/** Script text that keeps a process alive, but not for ever should its test be killed. */
export const idle = "setTimeout(() => {}, 120_000);";

/** Waits for a value to pass an assertion, with patience enough for a busy machine. */
export function eventually(read) {
  return expect.poll(read, { timeout: 30_000, interval: 20 });
}

export function logOf(folder, name) {
  return existsSync(folder.log(name)) ? readFileSync(folder.log(name), "utf8") : "";
}
