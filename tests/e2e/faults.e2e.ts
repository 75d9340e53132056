import {
  allow,
  CheckFailed,
  Claims,
  count,
  createNodePool,
  describeCounts,
  describeWrite,
  holdFor,
  instanceType,
  isAtRest,
  isRecordedWrite,
  isRunning,
  kinds,
  learnedFrom,
  type LearnedWrite,
  lonePods,
  Management,
  type Match,
  matching,
  nodesUnder,
  oneOf,
  plainShape,
  type Rule,
  test,
  type TestContext,
  testsLearnedBy,
  waitFor,
  writesTo,
} from "../../engine/testing.ts";

/** Prepares a change beside a node that must not be harmed, and returns the step that makes it. */
type Operation = (context: TestContext, isLearning?: boolean) => Promise<Change>;

interface Change {
  begin: () => Promise<void>;
  isDone: () => boolean;
}

const pods = lonePods("faults", 1);
const options = { seconds: 20, resetsOnFailure: true };
/** Core repeats a deletion after five seconds. */
const staleSeconds = 7;

const operations = {
  async launch(context) {
    const { world } = context;
    await launchBystander(context, "launch");
    return {
      begin: () => world.workload.patch(kinds.deployment, pods, { spec: { replicas: 2 } }),
      isDone: () => world.pods.list().filter(isRunning).length === 2,
    };
  },
  async deletion(context, isLearning = false) {
    // A provider that is known to harm the other node would spoil every attempt to learn its writes.
    if (!isLearning) await launchBystander(context, "deletion");
    const claims = await Claims.of(context);
    await claims.launch("leaving");
    return { begin: () => claims.delete("leaving"), isDone: () => !claims.get("leaving") };
  },
} satisfies Record<string, Operation>;

const injections: Record<string, (context: TestContext, write: Match) => Promise<Rule>> = {
  "a crash after": ({ faults }, write) => faults.provider.restartAfter(write),
  "a lost reply to": async ({ faults }, write) =>
    (await faults.provider.intercept()).loseReply(write),
  "a stale view across": async ({ faults }, write) =>
    (await faults.provider.intercept()).staleAcross(write, staleSeconds),
};

for (const [name, operation] of Object.entries(operations)) {
  testsLearnedBy(`a ${name} with no fault shows the provider's writes`, async (context) => {
    const requests = await context.faults.provider.intercept();
    const change = await operation(context, true);
    const { hits } = requests.observe(isRecordedWrite);
    await comesToRest(context, change);
    return learnedFrom(hits).flatMap((write) =>
      Object.entries(injections).map(([fault, inject]) => ({
        name: `a ${name} survives ${fault} ${describeWrite(write)}`,
        body: (context) => survives(context, operation, write, inject),
        ...options,
      })),
    );
  });
}

for (const code of [409, 429, 500] as const) {
  test(
    `a launch survives a ${code} to each of its first three writes in the management cluster`,
    async (context) => {
      const requests = await context.faults.provider.intercept();
      const change = await operations.launch(context);
      const { hits } = requests.refuse(writesTo("machinedeployments", "machines"), code, 3);
      await comesToRest(context, change);
      if (hits.length === 0) context.skip("The provider made no such write, so none was refused.");
    },
    options,
  );
}

test(
  "a launch goes on once the management cluster takes the provider's credential again",
  async (context) => {
    const requests = await context.faults.provider.intercept();
    const change = await operations.launch(context);
    const refusal = requests.refuse(
      ({ resource }) => resource.startsWith("machine"),
      401,
      Infinity,
    );
    await change.begin();
    await allow(() => refusal.hits.length >= 3, { seconds: 15, signal: context.signal });
    await refusal.release();
    await comesToRest(context, { ...change, begin: () => Promise.resolve() });
    if (refusal.hits.length === 0) context.skip("The provider made no request to refuse.");
  },
  options,
);

// Core provisions for no pod while any NodeClaim lacks a provider ID, so Create must give up.
test(
  "an exhausted shape holds up no pod of another",
  async (context) => {
    const { world, faults, signal } = context;
    const management = new Management(context);
    const soldOut = await management.addShape({ name: "a-sold-out" });
    const other = plainShape(context).name;
    await faults.machines.failLaunches(soldOut);
    await createNodePool(context, "either", {
      requirements: [oneOf(instanceType, soldOut.name, other)],
    });
    let hasTried = false;
    world.machines.onChange(() => (hasTried = true), signal);
    const on = (shape: string): object => ({ nodeSelector: { [instanceType]: shape } });
    await world.workload.create(lonePods("unlucky", 1, on(soldOut.name)));
    await waitFor("a Machine", () => hasTried || describeCounts(count(world)), {
      seconds: 40,
      signal,
    });

    await world.workload.create(lonePods("other", 1, on(other)));

    await nodesUnder(context, 1);
  },
  options,
);

test(
  "a second replica takes over, and deletes what the first launched",
  async (context) => {
    const handOver = await context.faults.provider.runTwoReplicas();
    const change = await operations.deletion(context);
    await handOver();
    await comesToRest(context, change);
  },
  options,
);

test(
  "a NodeClaim whose Node never registers can be deleted",
  async (context) => {
    const { world, faults, signal } = context;
    await faults.machines.blockRegistration();
    const claims = await Claims.of(context);
    await claims.create("unregistered");
    const isLaunched = (): true | string =>
      Boolean(claims.get("unregistered")?.status?.providerID) || describeCounts(count(world));
    await waitFor("its provider ID", isLaunched, { seconds: 45, signal });
    const begin = (): Promise<void> => claims.delete("unregistered");
    await comesToRest(context, { begin, isDone: () => !claims.get("unregistered") });
  },
  options,
);

test(
  "a pod runs again after its machine fails and the cloud removes its Node",
  async (context) => {
    const { world, faults } = context;
    await launchBystander(context, "failure");
    const [machine] = world.machines.list();
    if (!machine) throw new CheckFailed("A pod runs, and there is no Machine.");
    faults.machines.removeNodesOfGoneMachines();
    await comesToRest(context, {
      begin: () => faults.machines.fail(machine),
      isDone: () =>
        world.pods
          .list()
          .some((pod) => isRunning(pod) && pod.spec.nodeName !== machine.metadata.name),
    });
  },
  options,
);

async function survives(
  context: TestContext,
  operation: Operation,
  write: LearnedWrite,
  inject: (typeof injections)[string],
): Promise<void> {
  await context.faults.provider.intercept();
  const change = await operation(context);
  const [bystander] = context.world.pods.list();
  const rule = await inject(context, matching(write));
  await comesToRest(context, change, rule).catch((error: unknown) => {
    if (error instanceof CheckFailed && rule.hits.length === 0)
      error.message += "\nThe fault had not been injected yet, so it is not the cause.";
    throw error;
  });
  if (!context.world.pods.list().some(({ metadata }) => metadata.uid === bystander?.metadata.uid))
    throw new CheckFailed(`Pod ${bystander?.metadata.name}, on another node, was removed.`);
  if (rule.hits.length === 0) context.skip("The provider did not make that write this time.");
}

/** Its NodeClaim is named for the operation, which a report then shows. */
async function launchBystander(context: TestContext, operation: string): Promise<void> {
  const { world, signal } = context;
  const shape = oneOf(instanceType, plainShape(context).name);
  await createNodePool(context, `beside-${operation}`, { requirements: [shape] });
  await world.workload.create(pods);
  await nodesUnder(context, 1);
  await allow(() => isAtRest(context) === true, { seconds: 30, signal });
}

/** A lost reply can make core create a second NodeClaim, so any number of whole nodes is a rest. */
async function comesToRest(context: TestContext, change: Change, rule?: Rule): Promise<void> {
  const { world, signal } = context;
  const isOver = (): true | string => {
    const rest = isAtRest(context);
    return rest === true ? change.isDone() || describeCounts(count(world)) : rest;
  };
  await change.begin();
  await waitFor("the clusters to come to rest", isOver, { seconds: 75, signal });
  await rule?.ended();
  await waitFor("the clusters to come to rest", isOver, { seconds: 75, signal });
  await holdFor("the clusters to stay at rest", isOver, { seconds: 2, signal });
}
