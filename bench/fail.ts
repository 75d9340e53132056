import { exitCodes, culpritOf, messageOf } from "../lib/errors.ts";

export function fail(error: unknown): void {
  console.error(messageOf(error));
  process.exitCode = exitCodes[culpritOf(error)];
}
