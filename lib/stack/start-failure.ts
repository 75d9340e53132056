import { rmSync } from "node:fs";
import { type Culprit, RigError } from "../errors.ts";
import { readJson, writePrivate } from "../host/files.ts";
import type { StackFolder } from "../paths.ts";

// Pulumi passes on only the text of a plugin's error, so its fault travels in a file.

export function recordStartFailure(folder: StackFolder, { message, fault }: RigError): void {
  writePrivate(folder.startFailure, JSON.stringify({ message, fault }));
}

/** Reads the record and removes it. */
export function takeStartFailure(folder: StackFolder): RigError | undefined {
  const record = readJson(folder.startFailure) as { message: string; fault: Culprit } | undefined;
  rmSync(folder.startFailure, { force: true });
  return record && new RigError(record.message, record.fault);
}
