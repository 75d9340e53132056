import { parseArgs } from "node:util";
import { badInput } from "../lib/errors.ts";
import type { Measure } from "./measure.ts";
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

/** The measures that the command line names, or all of them. */
export function chosen(): { name: string; measure: Measure; rounds: number }[] {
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
