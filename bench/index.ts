// Runs the measures that are named, or all of them, and prints one table. See docs/performance.md.
import { withScratch } from "../lib/host/scratch.ts";
import { StackFolder } from "../lib/paths.ts";
import { removeStackFolder } from "../lib/stack/teardown.ts";
import { interruption } from "../cli/interruption.ts";
import { chosen } from "./chosen.ts";
import { fail } from "./fail.ts";
import type { Measure, Reading } from "./measure.ts";
import { renderTable } from "./table.ts";

/** Each round has a RIG_HOME of its own, and leaves nothing. */
function inFreshHome(measure: Measure): Promise<Reading[]> {
  const usual = process.env.RIG_HOME ?? "";
  return withScratch(async (home) => {
    process.env.RIG_HOME = home;
    try {
      return await measure.round();
    } finally {
      await Promise.all(StackFolder.allIn(home).map(removeStackFolder));
      process.env.RIG_HOME = usual;
    }
  });
}

async function main(): Promise<void> {
  const readings: Reading[] = [];
  for (const { name, measure, rounds } of chosen()) {
    try {
      for (let round = 1; round <= rounds && !interruption.aborted; round++) {
        console.error(`${name}: round ${round} of ${rounds}`);
        readings.push(...(await inFreshHome(measure)));
      }
    } catch (error) {
      fail(error);
    }
  }
  console.log(renderTable(readings));
}

await main().catch(fail);
