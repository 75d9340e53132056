import { existsSync, readFileSync } from "node:fs";
import { badInput } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { readJson } from "../host/files.ts";
import type { StackFolder } from "../paths.ts";
import type { Settings } from "../settings/index.ts";
import type { OwnBinary } from "../slots/binary.ts";
import type { Slots } from "../slots/index.ts";

/** A stack's settings, with the programs and manifests that they stood for when they were read. */
export interface ResolvedStack {
  readonly settings: Settings;
  readonly slots: Slots;
}

/** Names a file that holds a `ResolvedStack`, which the program then takes in place of its configuration. */
export const resolvedVariable = "RIG_RESOLVED_STACK";

/** When set, the stage only notes that the tests are due, and `rig` runs them after the update. */
export const deferVariable = "RIG_DEFER_TESTS";

function isOwnBinary(value: unknown): value is OwnBinary {
  return value instanceof Object && "setting" in value && "isScript" in value;
}

function hasScript(value: unknown): boolean {
  if (isOwnBinary(value)) return value.isScript;
  return value instanceof Object && Object.values(value).some(hasScript);
}

export function runsAScript(folder: StackFolder): boolean {
  return hasScript(readJson(folder.slots));
}

/**
 * What a running stack was made from, whatever has been rebuilt since. Absent for a stack of a
 * program that gave its `Description` no slots.
 */
export function readSlots(folder: StackFolder): Slots | undefined {
  if (!existsSync(folder.slots)) return undefined;
  const fromCopies = (_: string, value: unknown): unknown => {
    if (!isOwnBinary(value)) return value;
    const runsInPlace = value.isScript && contentHash(value.path) === value.sha256;
    return runsInPlace ? value : { ...value, path: folder.copyOf(value) };
  };
  return JSON.parse(readFileSync(folder.slots, "utf8"), fromCopies) as Slots;
}

/** The provider that a running stack has. */
export function installedProvider(folder: StackFolder): Slots["provider"] {
  const slots = readSlots(folder);
  if (slots) return slots.provider;
  throw badInput(
    `Stack ${folder.name} has no record of its provider's manifests. Give its Description the slots.`,
  );
}
