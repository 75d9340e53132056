import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { ApiException } from "@kubernetes/client-node";
import { expect, test } from "vitest";
import { InvalidObject } from "../../engine/cluster/client.ts";
import { classifyThrown } from "../../engine/run/user-errors.ts";
import { CheckFailed, culpritOf, RigError } from "../../lib/errors.ts";
import { TimeoutError } from "../../lib/wait.ts";

class NoNode extends Error {
  code = "NO_NODE";
}
const system = (code) => Object.assign(new Error(code), { code, syscall: "any" });
const throwing = (thrown) => () => Promise.reject(thrown);

/** The scenario is another file, so this one stands for its helper. */
const classified = (body) =>
  (async () => body())().catch((thrown) => classifyThrown(thrown, "/e2e/mine.test.ts"));

test.each([
  ["a plain Error", "check", throwing(new Error("no node"))],
  ["a subclass", "check", throwing(new NoNode("no node"))],
  ["a string", "check", throwing("no node")],
  ["an Error with a host's words", "check", throwing(new Error("ENOSPC ECONNRESET TypeError"))],
  ["an expect", "check", () => expect("Pending").toBe("ImagePullBackOff")],
  ["a command that fails", "check", () => execSync("exit 1")],
  ["a command that is missing", "input", () => execSync("no-such-program", { stdio: "pipe" })],
  ["a missing file", "input", () => readFileSync("/no/ENOSPC.yaml")],
  ["bad JSON", "input", () => JSON.parse("{")],
  ["undefined", "input", throwing(undefined)],
  ["an unknown matcher", "input", () => expect(1).toBeSeven()],
  ["an invalid object", "input", throwing(new InvalidObject("refused"))],
  ["a name that is taken", "input", throwing(new ApiException(409, "exists", "", {}))],
  ["a full disk", "host", throwing(system("ENOSPC"))],
  ["a lost connection", "rig", throwing(system("ECONNRESET"))],
  ["a failed fetch", "rig", throwing(new TypeError("failed", { cause: system("ECONNREFUSED") }))],
  ["an API server's failure", "rig", throwing(new ApiException(503, "down", "", {}))],
])("%s counts as: %s", async (_, expected, body) => {
  const error = await classified(body);

  expect(error).toBeInstanceOf(RigError);
  expect(error instanceof CheckFailed ? "check" : culpritOf(error)).toBe(expected);
});

test("an error of the rig's stays the same object, and gains the helper's line", async () => {
  const error = new TimeoutError("Timed out.");

  expect(await classified(throwing(error))).toBe(error);
  expect(error.message).toMatch(/^Timed out.\nAt .*user-errors.test.ts:\d+\.$/);
});
