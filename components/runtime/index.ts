import type { StackFolder } from "../../lib/paths.ts";
import type { RuntimeSlot } from "../../lib/slots/runtime.ts";
import { Host } from "./host.ts";
import { ProcessRuntime } from "./process/index.ts";
import type { Runtime } from "./runtime.ts";

export async function createRuntime(folder: StackFolder, slot: RuntimeSlot): Promise<Runtime> {
  const host = new Host(folder);
  if (slot.name === "process") return new ProcessRuntime(host, slot.programs);
  // Imported lazily, so that the process runtime does not load the command and Docker SDKs.
  const { KindRuntime } = await import("./kind/index.ts");
  return new KindRuntime(host, slot);
}
