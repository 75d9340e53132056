import { exitCodes, messageOf, RigError } from "../lib/errors.ts";

export function fail(error: unknown): void {
  console.error(messageOf(error));
  process.exitCode = error instanceof RigError ? error.exitCode : exitCodes.rigFailed;
}
