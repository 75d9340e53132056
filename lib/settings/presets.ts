import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { projectRoot } from "../paths.ts";
import { type RawSettings, settingsIn } from "./index.ts";

/** The settings of a checked-in stack of this name. The stack's own configuration goes over them. */
export function presetOf(stack: string): RawSettings {
  const path = join(projectRoot, "stacks", `Pulumi.${stack}.yaml`);
  if (!existsSync(path)) return {};
  const content = parse(readFileSync(path, "utf8")) as { config?: RawSettings } | null;
  return settingsIn(content?.config ?? {});
}
