import { causedBy } from "../../engine/built-in.ts";
import {
  allow,
  answerTo,
  capacityPrefix,
  CheckFailed,
  Claims,
  count,
  createNodePool,
  describeCounts,
  expect,
  hasCondition,
  holdFor,
  instanceType,
  isRunning,
  lonePods,
  Management,
  memberLabel,
  needShape,
  nodesUnder,
  oneOf,
  plainShape,
  restsWith,
  test,
  type TestContext,
  type TestOptions,
  waitFor,
  writesTo,
} from "../../engine/testing.ts";
import { replacesUnderusedNode } from "./shared/consolidation.ts";

function race(
  name: string,
  seconds: number,
  body: (context: TestContext) => Promise<void>,
  feature?: TestOptions["feature"],
): void {
  test(name, body, { seconds, feature, resetsOnFailure: true });
}

race("two NodeClaims whose launches overlap get a Machine each", 40, async (context) => {
  const { world, faults, signal } = context;
  const requests = await faults.provider.intercept();
  const claims = await Claims.of(context);
  const isLaunched = (name: string): boolean => Boolean(claims.get(name)?.status?.providerID);
  // Each launch is held as it first writes to a Machine. A provider need not do that, and may take
  // one launch at a time.
  const first = requests.hold(writesTo("machines"), 1);
  await claims.create("first");
  await allow(() => first.hits.length > 0 || isLaunched("first"), { seconds: 30, signal });
  const second = requests.hold(writesTo("machines"), 1);
  await claims.create("second");
  await allow(() => second.hits.length > 0 || count(world).replicas > 1, { seconds: 15, signal });
  // Cluster API writes to a Machine as it comes up and registers. A launch could lose to that on every retry.
  let changedAt = Date.now();
  world.machines.onChange(() => (changedAt = Date.now()), signal);
  const haveSettled = (): boolean =>
    world.machines.list().every((machine) => hasCondition(machine, "Available")) &&
    Date.now() - changedAt > 3000;
  await allow(haveSettled, { seconds: 15, signal });
  await first.release();
  await allow(() => isLaunched("first"), { seconds: 5, signal });
  await allow(haveSettled, { seconds: 15, signal });
  await second.release();

  for (const name of ["first", "second"]) await claims.initialized(name);
  await restsWith(context, 2);
});

race("a slow deletion removes one Machine, however often it is repeated", 30, async (context) => {
  const { world, faults, signal } = context;
  const claims = await Claims.of(context);
  for (const name of ["staying", "leaving"]) await claims.launch(name);
  const resume = await faults.machines.pauseClusterApi();
  await claims.delete("leaving");
  // Core calls Delete again every five seconds.
  await allow(() => count(world).replicas === 0, { seconds: 14, signal });
  await resume();

  await restsWith(context, 1);
});

race("a NodeClaim that is deleted during its launch leaves no Machine", 20, async (context) => {
  const { world, faults, signal } = context;
  const claims = await Claims.of(context);
  const release = await faults.machines.holdLaunches();
  await claims.create("abandoned");
  const hasMachine = (): true | string => count(world).Machines > 0 || describe(context);
  await waitFor("a Machine", hasMachine, { seconds: 20, signal });
  await claims.delete("abandoned");
  // A provider may keep the NodeClaim until its Machine is up.
  await allow(() => !claims.get("abandoned"), { seconds: 10, signal });
  await release();

  await restsWith(context, 0);
});

race("a slow launch asks for one Machine, however often it is retried", 50, async (context) => {
  const { world, faults, signal } = context;
  const claims = await Claims.of(context);
  const resume = await faults.machines.pauseClusterApi();
  await claims.create("patient");
  const asksForOne = (): true | string => count(world).replicas <= 1 || describe(context);
  await holdFor("at most one replica", asksForOne, { seconds: 40, signal });
  await resume();

  await claims.launchAgainIfRefused("patient");
  await restsWith(context, 1);
});

race(
  "a burst of NodeClaims stays within a shape's maximum",
  20,
  async (context) => {
    const { world, faults, invariants, signal } = context;
    const { name: shape, max } = needShape(
      context,
      "no min and a max of 5 or less",
      (each) => !each.min && each.max <= 5,
    );
    const requests = await faults.provider.intercept();
    const claims = await Claims.of(context);
    const names = Array.from({ length: max + 3 }, (_, index) => `burst-${index + 1}`);
    const scaling = requests.hold(writesTo("machinedeployments"));
    await Promise.all(names.map((name) => claims.create(name, [oneOf(instanceType, shape)])));
    // Nothing shows that every launch has begun, unless the provider refuses the surplus.
    const isRefusing = (): boolean => scaling.hits.length > 0 && count(world).NodeClaims <= max;
    await allow(isRefusing, { seconds: 3, signal });
    await scaling.release();

    const isFull = (): true | string => {
      invariants.throwIfBroken();
      const up = world.nodeClaims.list().filter((claim) => hasCondition(claim, "Initialized"));
      return up.length === max || describe(context);
    };
    await waitFor(`${max} NodeClaims to be Initialized`, isFull, { seconds: 45, signal });
    await holdFor(`${shape} to stay at its maximum`, isFull, { seconds: 3, signal });
  },
  "maximum-size",
);

race("a NodeClaim with no annotations launches one Machine", 10, async (context) => {
  await (await Claims.of(context)).launch("bare");
  await restsWith(context, 1);
});

race("a conflict as a launch takes a shape's last place leaks nothing", 25, async (context) => {
  const { faults, signal } = context;
  const requests = await faults.provider.intercept();
  const { name } = await new Management(context).addShape({ name: "last-place", max: 1 });
  const claims = await Claims.of(context);
  requests.refuse(writesTo("machines"), 409, 3);

  await claims.create("unlucky", [oneOf(instanceType, name)]);

  // The provider may give the launch up.
  const hasEnded = async (): Promise<boolean> =>
    Boolean(claims.get("unlucky")?.status?.providerID) || !(await claims.exists("unlucky"));
  await allow(hasEnded, { seconds: 30, signal });
  await restsWith(context, (await claims.exists("unlucky")) ? 1 : 0, 20);
});

race("a NodeClaim whose NodeClass is missing goes, and holds up no pod", 15, async (context) => {
  const { world, signal } = context;
  await createNodePool(context, "valid");
  const claims = new Claims(context, "missing");
  await claims.create("classless");
  await world.workload.create(lonePods("waiting", 1));

  const isGone = async (): Promise<true | string> => {
    const launch = claims
      .get("classless")
      ?.status?.conditions?.find(({ type }) => type === "Launched");
    return !(await claims.exists("classless")) || (launch?.message ?? "it is still there");
  };
  await waitFor("NodeClaim classless to go", isGone, { seconds: 20, signal });
  await nodesUnder(context, 1);
});

race(
  "a NodeClass's selector reaches no MachineDeployment that is not a member",
  10,
  async (context) => {
    const { world, signal } = context;
    const matchExpressions = [{ key: memberLabel, operator: "DoesNotExist" }];
    const claims = await Claims.of(context, { scalableResourceSelector: { matchExpressions } });
    await claims.create("stray", []);

    const isScaled = (): boolean => count(world).replicas > 0;
    await allow(async () => isScaled() || !(await claims.exists("stray")), { seconds: 10, signal });
    if (isScaled())
      throw new CheckFailed("It launched a machine, and the selector matches no member.");
  },
);

race(
  "a malformed capacity annotation on one shape stops no launch on another",
  10,
  async (context) => {
    const annotations = { [`${capacityPrefix}cpu`]: "lots" };
    await new Management(context).addShape({ name: "malformed" }, annotations);

    await (await Claims.of(context)).launch("sound");
  },
);

race(
  "a pod gets no machine of a shape whose taint it does not tolerate",
  15,
  async (context) => {
    const { world, signal } = context;
    const taints = [{ key: "example.com/gpu", value: "true", effect: "NoSchedule" as const }];
    await new Management(context).addShape({ name: "tainted", taints });
    await createNodePool(context, "any", {
      requirements: [oneOf(instanceType, plainShape(context).name, "tainted")],
    });
    const pods = lonePods("intolerant", 1, { nodeSelector: { [instanceType]: "tainted" } });

    const refusal = await answerTo(context, () => world.workload.create(pods));
    // The provider may still refuse the NodeClaim.
    if (!refusal && (await allow(() => count(world).replicas > 0, { seconds: 10, signal })))
      throw causedBy(
        "taint-ignored",
        new CheckFailed(`It launched a machine whose taint, ${taints[0]?.key}, keeps the pod off.`),
      );
  },
  "taints",
);

race(
  "an underused node is replaced by a cheaper shape",
  45,
  replacesUnderusedNode,
  "consolidation-by-replacement",
);

race("a rollout under a running pod loses no pod and leaks no Machine", 30, async (context) => {
  const { world, signal } = context;
  const management = new Management(context);
  await management.addShape({ name: "rolling" });
  await createNodePool(context, "rolling", { requirements: [oneOf(instanceType, "rolling")] });
  await world.workload.create(lonePods("rolling", 1));
  const [old] = await nodesUnder(context, 1);
  await management.rollOut("rolling");

  const hasMoved = (): true | string =>
    world.pods.list().some((pod) => isRunning(pod) && pod.spec.nodeName !== old?.metadata.name) ||
    describe(context);
  await waitFor("the pod to run on a new node", hasMoved, { seconds: 45, signal });
  // Cluster API looks at a drain again only after 20 s.
  await restsWith(context, 1, 60);
});

race("a launch straight after a deletion gets a Machine of its own", 20, async (context) => {
  const { world, faults, signal } = context;
  const claims = await Claims.of(context);
  const old = await claims.launch("old");
  const release = await faults.machines.holdDeletions();
  await claims.delete("old");
  const isGoing = (): true | string =>
    world.machines.list().some(({ metadata }) => metadata.deletionTimestamp) || describe(context);
  await waitFor("its Machine to be deleted", isGoing, { seconds: 20, signal });
  await claims.create("new");
  await allow(() => count(world).replicas > 0, { seconds: 5, signal });
  await release();

  const { status } = await claims.initialized("new");
  expect(status?.providerID, "the new provider ID").not.toBe(old.status?.providerID);
  await restsWith(context, 1);
});

function describe({ world }: TestContext): string {
  return describeCounts(count(world));
}
