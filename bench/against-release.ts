import { rigHome } from "../lib/paths.ts";
import { unpackRelease } from "../scripts/releases.ts";
import { type Reading, timed } from "./measure.ts";
import { passingRun, rig } from "./stack.ts";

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
