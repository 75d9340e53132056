// Delete removes its own Machine, and no other.
import { causedBy, type Machine } from "../../../engine/built-in.ts";
import {
  allow,
  CheckFailed,
  Claims,
  hasCondition,
  kinds,
  Management,
  restsWith,
  type Shape,
  type TestContext,
  writesTo,
} from "../../../engine/testing.ts";
import { anyOf, rule, stepSeconds } from "./rule.ts";
import { withSingleDeletions } from "./single-deletion.ts";

rule(
  "NodeClaims that launch at once get a Machine each, and deleting one of three removes exactly its own",
  {
    seconds: 15,
    because: "Cluster API removes a Machine of its own choice unless it is told which.",
  },
  async (context) => {
    const { world } = context;
    const deleteOnce = await withSingleDeletions(context);
    const shape = await addShapeThatLosesItsOldest(context);
    const claims = await Claims.of(context);
    // Among Machines that were made in one second, Cluster API's choice is random.
    await claims.launch("oldest", anyOf(shape));
    const together = ["staying", "leaving"];
    // Launches may compete for the first new Machine, and the loser may retry only after 30 s.
    await Promise.all(together.map((name) => claims.launch(name, anyOf(shape))));
    await restsWith(context, 3);
    const staying = ["oldest", "staying"]
      .map((name) => claims.machineOf(name).metadata.name)
      .sort();

    await deleteOnce(claims, "leaving");

    await restsWith(context, 2);
    const left = world.machines.list().map(({ metadata }) => metadata.name);
    if (left.sort().join() !== staying.join())
      throw new CheckFailed(
        `${left.join(" and ")} are left, in place of ${staying.join(" and ")}.`,
      );
  },
);

rule(
  "after a restart, deletions in two shapes at once each remove their own Machine, though one is refused",
  {
    seconds: 25,
    because: "Core deletes nodes together, and each Delete succeeds or fails by itself.",
  },
  async (context) => {
    const [left, right] = await Promise.all([
      addShapeThatLosesItsOldest(context, "left"),
      addShapeThatLosesItsOldest(context, "right"),
    ]);
    const claims = await Claims.of(context);
    const launch = (shapes: Record<string, Shape>): Promise<unknown> =>
      Promise.all(Object.entries(shapes).map(([name, shape]) => claims.launch(name, anyOf(shape))));
    await launch({ "staying-left": left, "staying-right": right });
    await launch({ "leaving-left": left, "leaving-right": right, refused: left });
    // Core pauses on a NodeClaim that it has just changed. After the restart it takes all three together.
    const deleteOnce = await withSingleDeletions(context);
    const requests = await context.faults.provider.intercept();
    const { name } = claims.machineOf("refused").metadata;
    const refusal = requests.refuse(
      (request) => writesTo("machines")(request) && request.name === name,
      500,
      Infinity,
    );

    await Promise.all([
      deleteOnce(claims, "leaving-left", "leaving-right"),
      claims.delete("refused"),
    ]);
    await Promise.all([deleteOnce(claims, "refused"), refusal.release()]);

    await restsWith(context, 2);
  },
);

rule(
  "a deletion goes on after the API server refuses any of its writes",
  {
    seconds: 25,
    because: "Delete is repeated after an error, and must remove only its own instance.",
  },
  async (context) => {
    const requests = await context.faults.provider.intercept();
    const shape = await addShapeThatLosesItsOldest(context);
    const claims = await Claims.of(context);
    for (const name of ["staying", "leaving"]) await claims.launch(name, anyOf(shape));
    const expectNoteKept = await leaveNoteOn(context, claims.machineOf("leaving"));
    requests.refuse(writesTo("machines"), 500);
    requests.refuse(writesTo("machinedeployments"), 500);

    await claims.delete("leaving");

    await restsWith(context, 1).finally(expectNoteKept);
  },
);

rule(
  "deleting a NodeClaim whose Machine is already being deleted takes no other",
  { seconds: 20, because: "Core repeats Delete for as long as the instance takes to go." },
  async (context) => {
    const { faults, signal } = context;
    const management = new Management(context);
    const shape = await management.addShape({ name: "lingering" });
    const claims = await Claims.of(context);
    for (const name of ["staying", "leaving"]) await claims.launch(name, anyOf(shape));
    const release = await faults.machines.holdDeletions(shape);
    await management.remove(claims.machineOf("leaving"));
    // By the time that Cluster API has answered, the provider's cache has the deletion too.
    const isSeen = (): boolean => hasCondition(claims.machineOf("leaving"), "Deleting");
    await allow(isSeen, { seconds: stepSeconds, signal });

    await claims.delete("leaving");

    const isAnswered = (): boolean => {
      const claim = claims.get("leaving");
      return !claim || hasCondition(claim, "InstanceTerminating");
    };
    await allow(isAnswered, { seconds: stepSeconds, signal });
    await release();
    await restsWith(context, 1);
  },
);

/** Left to itself Cluster API then picks the wrong Machine every time, and not only by chance. */
async function addShapeThatLosesItsOldest(context: TestContext, name = "ordered"): Promise<Shape> {
  const management = new Management(context);
  const shape = await management.addShape({ name });
  await management.patch(kinds.machineDeployment, shape.name, {
    spec: { deletion: { order: "Oldest" } },
  });
  return shape;
}

/** Labels and annotates a Machine as another controller would, and returns the check that both stayed. */
async function leaveNoteOn(context: TestContext, { metadata }: Machine): Promise<() => void> {
  const key = "example.com/note";
  const note = { [key]: "keep" };
  let [wasSeen, isLost] = [false, false];
  context.world.machines.onChange(({ metadata: { uid, labels, annotations } }) => {
    if (uid !== metadata.uid) return;
    const isThere = Boolean(labels?.[key] && annotations?.[key]);
    wasSeen ||= isThere;
    isLost ||= wasSeen && !isThere;
  }, context.signal);
  await new Management(context).patch(kinds.machine, metadata.name, {
    metadata: { labels: note, annotations: note },
  });
  return () => {
    if (!isLost) return;
    const message = `Machine ${metadata.name} lost the label or annotation ${key}. A deletion hook would go likewise.`;
    throw causedBy("metadata-dropped", new CheckFailed(message));
  };
}
