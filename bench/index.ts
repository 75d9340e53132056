// Runs the measures that are named, or all of them, and prints one table. See docs/performance.md.
import { parseArgs } from "node:util";
import { badInput } from "../lib/errors.ts";
import { withScratch } from "../lib/host/scratch.ts";
import { StackFolder } from "../lib/paths.ts";
import { removeStackFolder } from "../lib/stack/teardown.ts";
import { interruption } from "../cli/interruption.ts";
import { fail } from "./fail.ts";
import type { Measure, Reading } from "./measure.ts";
import { e2e } from "./measures/e2e.ts";
import { firstRed } from "./measures/first-red.ts";
import { gate } from "./measures/gate.ts";
import { hollowNode } from "./measures/hollow-node.ts";
import { hundredNodes } from "./measures/hundred-nodes.ts";
import { largest } from "./measures/largest.ts";
import { rebuild } from "./measures/rebuild.ts";
import { recording } from "./measures/recording.ts";
import { setup } from "./measures/setup.ts";
import { up } from "./measures/up.ts";
import { worker } from "./measures/worker.ts";
import { renderTable } from "./table.ts";

const measures: Record<string, Measure> = {
  up,
  rebuild,
  worker,
  "hollow-node": hollowNode,
  "hundred-nodes": hundredNodes,
  recording,
  e2e,
  gate,
  "first-red": firstRed,
  largest,
  setup,
};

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

function chosen(): { name: string; measure: Measure; rounds: number }[] {
  const options = { rounds: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.rounds !== undefined && !/^[1-9]\d?$/.test(values.rounds))
    throw badInput(`ROUNDS is ${values.rounds}: use a whole number from 1 to 99.`);
  const known = Object.keys(measures);
  return (positionals.length > 0 ? positionals : known).map((name) => {
    const measure = measures[name];
    if (!measure) throw badInput(`There is no measure ${name}. Use any of: ${known.join(" ")}.`);
    return { name, measure, rounds: Number(values.rounds ?? measure.rounds) };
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
