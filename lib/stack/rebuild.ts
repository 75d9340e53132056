// Puts a rebuilt provider in a running stack without Pulumi, which would take many times as long.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { contentHash } from "../hash.ts";
import { Daemons } from "../host/daemons.ts";
import { readJson, writePrivate } from "../host/files.ts";
import type { StackFolder } from "../paths.ts";
import type { OwnBinary } from "../slots/binary.ts";
import type { Slots } from "../slots/index.ts";
import { type ProviderSlot, resolveProvider } from "../slots/provider.ts";
import { copyBinary } from "./copy-binary.ts";
import { providerComponent, readDescription } from "./description.ts";

function manifestsOf({ crds, rbac, managementRbac }: ProviderSlot): string {
  return JSON.stringify([crds, rbac, managementRbac]);
}

/**
 * If the provider's binary has changed, makes the new one the stack's, and returns true: the provider
 * must then be started again. What only an update can bring in becomes a warning of its reports.
 */
export async function adoptRebuild(folder: StackFolder): Promise<boolean> {
  const description = readDescription(folder);
  const slots = readJson(folder.slots) as Slots | undefined;
  const old = slots?.provider.executable;
  if (!slots || !old || !("setting" in old) || !description.subject) return false;
  if ([old.sha256, undefined].includes(contentHash(old.path))) return false;

  const save = (provider: ProviderSlot, warning?: string): void => {
    const warnings = [...new Set([...provider.subject.warnings, ...(warning ? [warning] : [])])];
    const subject = { ...provider.subject, warnings };
    writePrivate(folder.slots, JSON.stringify({ ...slots, provider: { ...provider, subject } }));
    writePrivate(folder.description, JSON.stringify({ ...description, subject }, null, 2));
  };
  if (description.settings.runtime !== "process") {
    save(slots.provider, `${old.path} was rebuilt, and the stack has the old one. Run \`rig up\`.`);
    return false;
  }

  const daemons = new Daemons(folder);
  const declared = daemons.declarationOf(providerComponent);
  const fresh = await resolveProvider(description.settings);
  const binary = fresh.executable as OwnBinary;
  const copy = folder.copyOf(binary);
  copyBinary(binary.path, binary.sha256, copy);
  const command = { ...declared.command, file: binary.isScript ? binary.path : copy };
  // Displaced, so that the next run starts the new one if this is killed first.
  daemons.declare(providerComponent, { ...declared, command, isRebuilt: true, isDisplaced: true });
  const isAlike =
    manifestsOf(fresh) === manifestsOf(slots.provider) &&
    fresh.subject.karpenterVersion === slots.provider.subject.karpenterVersion;
  save(
    { ...slots.provider, subject: fresh.subject, executable: binary },
    isAlike
      ? undefined
      : "Its CRDs, RBAC or core have changed, and the stack has the old manifests. Run `rig up`.",
  );
  if (binary.sha256 !== old.sha256)
    rmSync(dirname(folder.copyOf(old)), { recursive: true, force: true });
  return true;
}
