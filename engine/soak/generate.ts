import fc from "fast-check";
import { isInOrder } from "../steps/list/order.ts";
import type { StepKind, StepList } from "../steps/list/schema.ts";
import { aimedList, aimsOf } from "./aimed.ts";
import { mixedList } from "./mixed.ts";
import { swarmOf } from "./swarm.ts";

/** The list of this number, from 1. Every second one is aimed. It depends on nothing but the arguments. */
export function generateCase(
  seed: number,
  number: number,
  leftOut: readonly StepKind[] = [],
): StepList {
  const draw = <T>(choices: fc.Arbitrary<T>, path: number): T =>
    fc.sample(choices, { seed, path: `${path}`, numRuns: 1, unbiased: true })[0] as T;
  const aims = draw(aimsOf(leftOut), 0);
  const turn = number / 2 - 1;
  const aim = Number.isInteger(turn) && aims[turn % aims.length];
  const isLate = Math.floor(turn / aims.length) % 2 === 1;
  const lists = swarmOf(leftOut)
    .chain((swarm) => (aim ? aimedList(aim, swarm, isLate) : mixedList(swarm)))
    .filter(({ steps }) => isInOrder(steps));
  const list = draw(lists, number);
  // Steps are told apart by identity, and fast-check may give one object twice.
  return { ...list, steps: list.steps.map((step) => ({ ...step })) };
}
