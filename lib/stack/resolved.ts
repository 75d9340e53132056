import { existsSync, readFileSync } from "node:fs";
import { contentHash } from "../hash.ts";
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

/**
 * What a running stack was made from, whatever has been rebuilt since. Absent for a stack of an
 * earlier release, or of a program that gave its `Description` no slots.
 */
export function readSlots(folder: StackFolder): Slots | undefined {
  if (!existsSync(folder.slots)) return undefined;
  const fromCopies = (_: string, value: unknown): unknown => {
    if (!(value instanceof Object && "setting" in value && "isScript" in value)) return value;
    const binary = value as OwnBinary;
    const runsInPlace = binary.isScript && contentHash(binary.path) === binary.sha256;
    return runsInPlace ? binary : { ...binary, path: folder.copyOf(binary) };
  };
  return JSON.parse(readFileSync(folder.slots, "utf8"), fromCopies) as Slots;
}
