import { ensureProgram, isBuilt, type Build, programPath } from "../lib/toolchain/programs.ts";
import { secondsSince } from "../lib/wait.ts";
import { interruption } from "./interruption.ts";

const heartbeatMs = 60_000;

/** Builds those of the programs that are not cached, saying how it goes. */
export async function buildMissing(programs: Build[]): Promise<void> {
  const byPath = new Map(programs.map((each) => [programPath(each), each]));
  const missing = [...byPath.values()].filter((each) => !isBuilt(each));
  for (const [index, program] of missing.entries()) {
    const name = [program.build, program.release].filter(Boolean).join(" ");
    const start = Date.now();
    // Standard error, because the output of `rig env` goes to `eval`.
    const say = (news: string): void =>
      console.error(`[${index + 1}/${missing.length}] ${name}: ${news}`);
    say("building");
    const heartbeat = setInterval(
      () => say(`still building after ${secondsSince(start)} s`),
      heartbeatMs,
    );
    await ensureProgram(program, interruption).finally(() => clearInterval(heartbeat));
    say(`built in ${secondsSince(start)} s`);
  }
}
