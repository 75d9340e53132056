import semver from "semver";
import type { Culprit } from "../../lib/errors.ts";
import { modules } from "../../lib/toolchain/versions.ts";
import type { Blame } from "../record/record.ts";
import { factsOfSpec } from "../suite/spec-facts.ts";

/** Of the reruns that gave an answer, how many failed. */
export interface Count {
  failed: number;
  of: number;
}

export interface Counts {
  provider: Count;
  control: Count;
}

export interface Attribution {
  blame: Blame;
  blameReason: string;
  fault: Culprit;
}

/** For a spec: the suite's release or checkout, and the release that the provider was built on. */
export interface SpecOrigin {
  spec: string;
  suite: string;
  core: string;
}

export const leastRounds = 3;
export const mostRounds = 6;
const enoughFailures = 4;

/** Against a control that never fails, chance gives 3 of 3, or 4 of 6, at most one time in 20. */
function isBeyondChance({ provider: { failed, of }, control }: Counts): boolean {
  const isAlways = failed === of && of >= leastRounds;
  return control.failed === 0 && control.of >= of && (isAlways || failed >= enoughFailures);
}

/** Whether another round could still change the answer. */
export function needsAnotherRound(counts: Counts, rounds: number): boolean {
  if (rounds < leastRounds) return true;
  const { provider, control } = counts;
  const isReachable = provider.failed + mostRounds - rounds >= enoughFailures;
  return rounds < mostRounds && control.failed === 0 && isReachable && !isBeyondChance(counts);
}

/**
 * What the reruns allow one to say. A broken invariant is evidence even if it does not recur, so only
 * the control's doing the same takes it off the provider.
 */
export function attribute(
  counts: Counts,
  what: "test" | "violation",
  origin?: SpecOrigin,
): Attribution {
  const { provider, control } = counts;
  const figures = `Failed ${provider.failed} of ${provider.of}; control ${control.failed} of ${control.of}.`;
  const say = (blame: Blame, fault: Culprit, why: string): Attribution => ({
    blame,
    fault,
    blameReason: `${figures} ${why}`.trim(),
  });
  const pinned = modules.karpenter.version;
  if (control.of === 0 || provider.of === 0)
    return say("unknown", "provider", "It could not be rerun on both.");
  if (control.failed > 0) {
    if (origin && origin.suite !== pinned)
      return say(
        "unknown",
        "rig",
        `The control is built on ${pinned}, not on the suite's ${origin.suite}.`,
      );
    return control.failed === control.of
      ? say("rig", "rig", "The reference provider should pass it.")
      : say("unknown", "rig", "The reference provider fails it now and then too.");
  }
  if (origin && factsOfSpec(origin.spec).racesInCore)
    return say("unknown", "rig", "Core has a race here, which the reference provider avoids.");
  if (provider.failed === 0 && what === "test")
    return say("unknown", "rig", "It did not fail again.");
  if (!isBeyondChance(counts)) return say("unknown", "provider", "These counts could be chance.");
  if (!origin) return say("provider", "provider", "");
  const { suite, core } = origin;
  if (!semver.valid(suite) || !semver.valid(core))
    return say(
      "unknown",
      "provider",
      `The suite (${suite}) may be newer than the provider's core (${core}).`,
    );
  return semver.gt(suite, core)
    ? say(
        "core-version",
        "provider",
        `The suite (${suite}) is newer than the provider's core (${core}).`,
      )
    : say("provider", "provider", "");
}
