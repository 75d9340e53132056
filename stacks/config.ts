import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { allChecked, RigError } from "../lib/errors.ts";
import { checkMemory, complaints } from "../lib/host/checks.ts";
import { projectRoot } from "../lib/paths.ts";
import { readSettings, refuseIfAny, settingsIn } from "../lib/settings/index.ts";
import { presetOf } from "../lib/settings/presets.ts";
import { resolveSlots } from "../lib/slots/index.ts";
import { type ResolvedStack, resolvedVariable } from "../lib/stack/resolved.ts";

/** The stack's configuration, checked before any resource is declared. */
export async function readConfig(): Promise<ResolvedStack> {
  const resolved = process.env[resolvedVariable];
  if (resolved) return JSON.parse(readFileSync(resolved, "utf8")) as ResolvedStack;
  try {
    const raw = {
      out: join("out", pulumi.getStack()),
      ...presetOf(pulumi.getStack()),
      ...settingsIn(pulumi.runtime.allConfig()),
    };
    const { settings, problems } = readSettings(raw, projectRoot);
    const tooLarge = pulumi.runtime.isDryRun() ? [] : complaints(checkMemory(settings));
    const [, slots] = await allChecked([
      () => refuseIfAny([...problems, ...tooLarge]),
      () => resolveSlots(settings),
    ] as const);
    for (const warning of slots.warnings) await pulumi.log.warn(warning);
    return { settings, slots };
  } catch (error) {
    // Pulumi shows a RunError without a stack trace.
    throw error instanceof RigError ? new pulumi.RunError(error.message) : error;
  }
}
