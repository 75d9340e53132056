import { existsSync } from "node:fs";
import type { Settings } from "../lib/settings.ts";
import { ensureProgram, type ProgramName, programPath } from "../lib/toolchain/programs.ts";
import { secondsSince } from "../lib/wait.ts";
import { interruption } from "./interruption.ts";

const heartbeatMs = 60_000;

/** Builds those of the programs that are neither cached nor the user's own, saying how it goes. */
export async function buildMissing(names: ProgramName[], own: Settings["programs"]): Promise<void> {
  const missing = names.filter((name) => !own[name] && !existsSync(programPath(name)));
  for (const [index, name] of missing.entries()) {
    const start = Date.now();
    // Standard output may be on its way to `eval`.
    const say = (news: string): void =>
      console.error(`[${index + 1}/${missing.length}] ${name}: ${news}`);
    say("building");
    const heartbeat = setInterval(
      () => say(`still building after ${secondsSince(start)} s`),
      heartbeatMs,
    );
    await ensureProgram(name, interruption).finally(() => clearInterval(heartbeat));
    say(`built in ${secondsSince(start)} s`);
  }
}
