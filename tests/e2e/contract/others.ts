// Cluster API and other writers act under Karpenter.
import {
  causedBy,
  deletionMark,
  isOfMachineSet,
  type Machine,
  withNoDrain,
} from "../../../engine/built-in.ts";
import {
  allow,
  CheckFailed,
  Claims,
  count,
  createNodePool,
  describeCounts,
  excuseLossOf,
  isAtRest,
  kinds,
  lonePods,
  Management,
  plainShape,
  type Resource,
  restsWith,
  setReplicas,
  type TestContext,
  waitFor,
} from "../../../engine/testing.ts";
import { keepsWhatItDidNotLaunch } from "../shared/rest.ts";
import { addShapes, anyOf, cheapest, gets, podsRun, rule, stepSeconds } from "./rule.ts";
import { withSingleDeletions } from "./single-deletion.ts";

const leakedReplacement =
  "Cluster API makes another Machine, which no NodeClaim would ever remove.";

rule(
  "a rollout with no pending pod leaves no unclaimed Machine",
  { seconds: 25, because: leakedReplacement },
  async (context) => {
    const management = new Management(context);
    const shape = await management.addShape({ name: "rolling" });
    const claims = await Claims.of(context);
    await claims.launch("idle", anyOf(shape));
    const old = claims.machineOf("idle");

    await management.rollOut(shape.name);

    await restsWithout(context, old);
  },
);

rule(
  "a remediated node that no pod needs leaves no unclaimed Machine",
  { seconds: 25, because: leakedReplacement },
  async (context) => {
    const management = new Management(context);
    const shape = await management.addShape({ name: "checked" });
    const claims = await Claims.of(context);
    await claims.launch("idle", anyOf(shape));
    const unhealthy = claims.machineOf("idle");

    await management.remediate(unhealthy);

    await restsWithout(context, unhealthy);
  },
);

rule(
  "a launch ends when its Machine is replaced before it has a provider ID",
  { seconds: 25, because: "Until a NodeClaim is launched or gone, core provisions for no pod." },
  async (context) => {
    const { world, faults, signal } = context;
    const management = new Management(context);
    const shape = await management.addShape({ name: "unlucky" });
    const release = await faults.machines.holdLaunches(shape);
    const claims = await Claims.of(context);
    await claims.create("early", anyOf(shape));
    const hasMachine = (): true | string => count(world).Machines > 0 || seen(context);
    await waitFor("a Machine", hasMachine, { seconds: stepSeconds, signal });
    const [first] = world.machines.list() as unknown as [Resource];
    // A provider may note on the NodeClaim which Machine it is waiting for.
    const isNoted = (): boolean =>
      JSON.stringify(claims.get("early")?.metadata.annotations ?? {}).includes(first.metadata.name);
    await allow(isNoted, { seconds: 3, signal });

    excuseLossOf(context, first.metadata.name);
    await management.delete(kinds.machine, first.metadata.name);
    await release();

    await restsWithout(context, first);
  },
);

for (const [leaving, staying] of [
  ["older", "newer"],
  ["newer", "older"],
] as const)
  rule(
    `in mid-rollout, deleting the ${leaving} node leaves the other`,
    {
      seconds: 15,
      because: "Cluster API honours a deletion mark only within the MachineSet that it shrinks.",
    },
    async (context) => {
      const deleteOnce = await withSingleDeletions(context);
      const management = new Management(context);
      const shape = await management.addShape({ name: "halfway" });
      const change = (spec: object): Promise<void> =>
        management.patch(kinds.machineDeployment, shape.name, { spec });
      await change({ rollout: { strategy: { type: "OnDelete", rollingUpdate: null } } });
      const claims = await Claims.of(context);
      await claims.launch("older", anyOf(shape));
      await change({ template: { spec: { failureDomain: "next" } } });
      await claims.launch("newer", anyOf(shape));
      await restsWith(context, 2);

      await deleteOnce(claims, leaving);

      await restsWith(context, 1);
      claims.machineOf(staying);
    },
  );

rule(
  "a paused MachineDeployment is passed over",
  {
    seconds: 10,
    because: "Cluster API makes no Machine for it, so the pod would wait for as long as the pause.",
  },
  async (context) => {
    const { world, faults, signal } = context;
    const [paused, working] = await addShapes(new Management(context), [
      { ...cheapest, name: "a-paused" },
      { name: "b-working" },
    ]);
    await faults.machines.pause(paused);
    const claims = await Claims.of(context);

    await claims.create("either", anyOf(paused, working));

    await allow(() => count(world).replicas > 0, { seconds: stepSeconds, signal });
    if (
      world.machineDeployments
        .list()
        .some(({ metadata, spec }) => metadata.name === paused.name && spec.replicas)
    )
      throw causedBy("scaled-paused", new CheckFailed(`It scaled ${paused.name}.`));
    // A provider that makes Machines itself can launch either.
    await claims.initialized("either", stepSeconds);
  },
);

rule(
  "a pod runs again after somebody sets replicas back to zero",
  { seconds: 15, because: "A GitOps tool does that whenever it applies the MachineDeployment." },
  async (context) => {
    const { world, signal, skip } = context;
    const shape = await new Management(context).addShape(
      { name: "reset" },
      {},
      { machineAnnotations: withNoDrain },
    );
    await createNodePool(context, "reset", { requirements: anyOf(shape) });
    await world.workload.create(lonePods("web", 1));
    await podsRun(context, 1);
    await restsWith(context, 1);
    const [old] = world.machines.list();
    if (!old || !isOfMachineSet(old)) return skip("The provider does not launch through replicas.");

    await setReplicas(world, shape.name, 0);

    // A provider may put replicas back in time.
    const isGoing = (): boolean =>
      !world.machines
        .list()
        .some(({ metadata }) => metadata.uid === old.metadata.uid && !metadata.deletionTimestamp);
    if (await allow(isGoing, { seconds: 4, signal }))
      await restsWithout(context, old, 2 * stepSeconds);
    else await restsWith(context, 1);
  },
);

rule(
  "a launch that crosses a deletion cancels neither",
  {
    seconds: 15,
    because: "If replicas goes down and up before Cluster API looks, it sees no change.",
  },
  async (context) => {
    const { world, faults, signal } = context;
    const claims = await Claims.of(context);
    await claims.launch("old");
    const resume = await faults.machines.pauseClusterApi();
    await claims.delete("old");
    await allow(() => count(world).replicas === 0, { seconds: 3, signal });
    await claims.create("new");
    await allow(() => count(world).replicas > 0, { seconds: 2, signal });
    await resume();

    await claims.launchAgainIfRefused("new");
    await restsWith(context, 1);
  },
);

rule(
  "a launch takes no Machine that is on its way out",
  { seconds: 15, because: "Its node would be lost as soon as it had a pod." },
  async (context) => {
    const { world, faults, signal } = context;
    const management = new Management(context);
    const shape = await management.addShape({ name: "draining" }, {}, { isMember: false });
    const release = await faults.machines.holdDeletions(shape);
    await setReplicas(world, shape.name, 1);
    await management.nodesOf(shape.name, 1);
    await setReplicas(world, shape.name, 0);
    const isGoing = (): true | string =>
      world.machines.list().some(({ metadata }) => metadata.deletionTimestamp) || seen(context);
    await waitFor("the Machine to be deleted", isGoing, { seconds: stepSeconds, signal });
    await management.setMember(shape, true);
    const claims = await Claims.of(context);

    await claims.create("new", anyOf(shape));

    await allow(() => count(world).replicas > 0, { seconds: 5, signal });
    await release();
    await claims.initialized("new", stepSeconds);
    await restsWith(context, 1);
  },
);

rule(
  "a launch takes no Machine that somebody has marked for deletion",
  { seconds: 15, because: "The next scale-down would take it, whichever node was meant." },
  async (context) => {
    const { world, invariants } = context;
    const management = new Management(context);
    const shape = await management.addShape({ name: "condemned" }, {}, { isMember: false });
    await setReplicas(world, shape.name, 1);
    await management.nodesOf(shape.name, 1);
    const [marked] = world.machines.list() as unknown as [Machine];
    invariants.leftovers.exempt(marked);
    await management.patch(kinds.machine, marked.metadata.name, {
      metadata: { annotations: { [deletionMark]: "" } },
    });
    await management.setMember(shape, true);
    const claims = await Claims.of(context);

    await claims.launch("new", anyOf(shape));

    const { name, annotations = {} } = claims.machineOf("new").metadata;
    if (deletionMark in annotations)
      throw causedBy(
        "claimed-marked-machine",
        new CheckFailed(`NodeClaim new got Machine ${name}, which has the deletion mark.`),
      );
    // A provider may have taken the mark off and used that Machine, or have removed it.
    if (count(world).replicas > 1) await management.remove(marked);
    await restsWith(context, 1);
  },
);

rule(
  "a Machine that the provider did not launch keeps its pod",
  { seconds: 15, because: "A user may hand over a MachineDeployment whose nodes are in use." },
  (context) => keepsWhatItDidNotLaunch(context, 5),
);

rule(
  "a member of somebody else's Cluster is never scaled",
  { seconds: 10, because: "Its Machines join another cluster, at another's cost." },
  async (context) => {
    const theirs = await new Management(context).addCluster("other-team");
    const foreign = await theirs.addShape({ ...cheapest, name: "0-theirs" });
    const ours = plainShape(context);
    const claims = await Claims.of(context);

    await claims.create("ours", anyOf(foreign, ours));

    await gets(context, claims, "ours", ours);
  },
);

rule(
  "a member in another namespace is launched and removed there, or is not offered",
  {
    seconds: 15,
    feature: "other-namespaces",
    because: "A provider may serve one namespace, but must finish what it begins in any.",
  },
  async (context) => {
    const { world, signal } = context;
    const team = await new Management(context).addNamespace("second-team");
    const shape = await team.addShape({ name: "elsewhere" });
    const claims = await Claims.of(context);

    await claims.create("far", anyOf(shape));

    const isBegun = (): boolean => count(world).replicas > 0;
    await allow(async () => isBegun() || !(await claims.exists("far")), {
      seconds: stepSeconds,
      signal,
    });
    if (!isBegun() && !(await claims.exists("far")))
      context.unsupported(
        "The provider refuses a NodeClaim for a member outside the stack's namespace.",
      );
    await gets(context, claims, "far", shape);
    await claims.delete("far");
    await restsWith(context, 0);
  },
);

function seen({ world }: TestContext): string {
  return describeCounts(count(world));
}

/** Waits until this Machine has gone, and then until all is at rest, with any number of nodes. */
async function restsWithout(
  context: TestContext,
  { metadata: { uid, name } }: Resource,
  seconds = stepSeconds,
): Promise<void> {
  const { world, signal } = context;
  const isGone = (): true | string =>
    world.machines.list().every(({ metadata }) => metadata.uid !== uid) || seen(context);
  await waitFor(`Machine ${name} to go`, isGone, { seconds: 3 * stepSeconds, signal });
  await waitFor("the clusters to come to rest", () => isAtRest(context), { seconds, signal });
}
