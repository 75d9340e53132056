// Tells what a test ordered itself from what the provider did. Undefined while the history lacks the write.
import { type RecordedWrite, scaledBy } from "../../record/writes.ts";

/** Whether the test deleted this Machine or its owner, rolled it out, or lowered replicas for it. `excused` are those that it had replaced. */
export function orderedLoss(
  writes: RecordedWrite[],
  machine: string,
  excused: ReadonlySet<string> = new Set(),
): boolean | undefined {
  const deletion = writes.findLast(({ object, deleted }) => deleted && object === machine);
  if (!deletion) return undefined;
  const { actor, at, deployment } = deletion;
  if (actor === "test" || actor === "provider" || !deployment) return actor === "test";
  const earlier = writes.filter((each) => each.at <= at && each.deployment === deployment);
  const ofTest = earlier.filter((each) => each.actor === "test");
  const born = earlier.find(({ object, created }) => created && object === machine)?.at ?? "";
  const replacesAll = (write: RecordedWrite): boolean =>
    write.at >= born && Boolean(write.rolledOut ?? (write.deleted && write.kind !== "Machine"));
  if (ofTest.some(replacesAll)) return true;
  const marked = new Set(
    earlier.flatMap((each) => (each.mark && each.actor === "provider" ? each.object : [])),
  );
  const chosenByClusterApi = earlier.filter(
    (each) =>
      each.kind === "Machine" &&
      each.deleted &&
      each.actor === actor &&
      !marked.has(each.object) &&
      !excused.has(each.object),
  );
  const chosenByTest = ofTest.filter(
    ({ object, deleted }) => deleted && ofTest.some((each) => each.object === object && each.mark),
  );
  const chosen = chosenByClusterApi.length + chosenByTest.length;
  return !marked.has(machine) && chosen <= scaledBy(ofTest).down;
}

/** Whether the test set these replicas, or they are on their way down. */
export function orderedSize(
  writes: RecordedWrite[],
  deployment: string,
  replicas: number,
): boolean | undefined {
  const raise = writes.findLast(
    ({ object, scaled }) => object === deployment && scaled?.to === replicas,
  );
  return raise && (raise.actor === "test" || scaledBy([raise]).down > 0);
}
