import { withScratch } from "../lib/host/scratch.ts";
import { rigHome } from "../lib/paths.ts";
import { unpackRelease } from "../scripts/releases.ts";
import { type Reading, timed } from "./measure.ts";
import { passingRun, rig } from "./stack.ts";

/** Downloads and builds an earlier release's programs. */
export function setUpRelease(release: string): Promise<unknown> {
  return withScratch(async (folder) => rig(["setup"], {}, await unpackRelease(release, folder)));
}

/** Times a warm `rig run` with these flags, and then a plain one of an earlier release. */
export async function runAgainstRelease(
  release: string,
  ...flags: string[]
): Promise<Pick<Reading, "unit" | "value" | "baseline">> {
  const oldRig = await unpackRelease(release, rigHome());
  const value = await timed(() => passingRun(...flags));
  const before = await rig(["run", "--out=before"], {}, oldRig);
  return { unit: "s", value, baseline: { what: release, value: before } };
}
