import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { StackFolder } from "../../lib/paths.ts";
import { providerComponent } from "../../lib/stack/description.ts";

/** The controllers that the provider's log says it has started. Empty if the rig has no such log. */
export async function startedControllers(folder: StackFolder): Promise<Set<string>> {
  const names = new Set<string>();
  const log = folder.log(providerComponent);
  for await (const line of existsSync(log) ? createInterface(createReadStream(log)) : []) {
    const name = /"Starting (?:Controller|EventSource)".*"controller":"([^"]+)"/.exec(line)?.[1];
    if (name) names.add(name);
  }
  return names;
}
