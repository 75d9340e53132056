import { rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../lib/host/exec.ts";
import { projectRoot } from "../../lib/paths.ts";
import { interruption } from "../../cli/interruption.ts";
import { readSavedPreview, renderDiff, type SavedPreview } from "../../cli/pulumi/previews.ts";
import { variable } from "./runner.ts";

const runtimes = ["process", "kind"];

async function previewOf(checkout: string, runtime: string): Promise<SavedPreview> {
  // The same for both checkouts, since names and hashes derive from it.
  const home = join(variable("RUNNER_TEMP"), "rig-preview");
  const saved = join(home, "preview.json");
  const flags = [`--runtime=${runtime}`, `--save=${saved}`, `--out=${home}`];
  try {
    await run(process.execPath, [join("bin", "rig.js"), "preview", ...flags], {
      cwd: checkout,
      env: { RIG_HOME: home },
      cancelSignal: interruption,
    });
    return readSavedPreview(saved);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** What this checkout's program declares that the base's does not, on each runtime, as Markdown. */
export async function previewAgainst(base: string): Promise<string> {
  const sections = ["## What this changes in the stack\n"];
  for (const runtime of runtimes) {
    const [before, after] = [await previewOf(base, runtime), await previewOf(projectRoot, runtime)];
    sections.push(`### ${runtime} runtime\n\n${renderDiff(before, after)}`);
  }
  return sections.join("\n");
}
