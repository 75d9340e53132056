import fc from "fast-check";
import type { Step, StepList } from "../steps/list/schema.ts";
import { moveOf, nodesAtRest, someReplicas, stepOf } from "./moves.ts";
import type { Swarm } from "./swarm.ts";

/** The swarm's moves in any order, with each of its faults over any stretch of them. */
export function mixedList(swarm: Swarm): fc.Arbitrary<StepList> {
  const { demands, changes, faults, maxSize } = swarm;
  const demand = fc.constantFrom(...demands);
  const further = fc
    .array(fc.constantFrom(...demands, ...changes), {
      minLength: changes.length > 0 ? 0 : 1,
      maxLength: 2,
    })
    .chain((more) =>
      fc.shuffledSubarray([...changes, ...more], { minLength: changes.length + more.length }),
    )
    .chain((kinds) => fc.tuple(...kinds.map((kind) => moveOf(kind, swarm))));
  const first = demand.chain((kind) => moveOf(kind, swarm, someReplicas()));
  // Either nodes are up before anything else happens, or the first launch is itself disturbed.
  const outline = fc.oneof(
    { weight: 3, arbitrary: fc.tuple(nodesAtRest(swarm, someReplicas()), further) },
    {
      weight: 2,
      arbitrary: fc
        .tuple(first, further)
        .map(([one, more]): [Step[], Step[][]] => [[], [one, ...more]]),
    },
  );
  return outline.chain(([opening, moves]) => {
    const place = fc.integer({ min: 0, max: moves.length - 1 });
    const spans = faults.map((kind) =>
      fc.record({
        kind: fc.constant(kind),
        begin: stepOf(kind, swarm),
        places: fc.tuple(place, place),
      }),
    );
    return fc.tuple(...spans).map((chosen) => ({
      maxSize,
      steps: [
        ...opening,
        ...moves.flatMap((move, index): Step[] => [
          ...chosen.flatMap(({ begin, places }) => (Math.min(...places) === index ? begin : [])),
          ...move,
          // After the last step every fault ends anyway.
          ...chosen
            .filter(({ places }) => Math.max(...places) === index && index < moves.length - 1)
            .map(({ kind }): Step => ({ kind: "end", fault: kind })),
        ]),
      ],
    }));
  });
}
