// Create, Get and List: each with its success, its not-found and its repeat.
import {
  adoptedCluster,
  amountOf,
  causedBy,
  type Machine,
  neighbourNamespace,
  ofOtherCluster,
  putDownTo,
  stubs,
} from "../../../engine/built-in.ts";
import {
  allow,
  arch,
  CheckFailed,
  Claims,
  count,
  describeCounts,
  hasCondition,
  holdFor,
  instanceType,
  kinds,
  labelOf,
  Management,
  type Node,
  nodesUnder,
  owned,
  restsWith,
  type TestContext,
  waitFor,
  writesTo,
  zone,
} from "../../../engine/testing.ts";
import { anyOf, gets, nodeOf, rule, stepSeconds } from "./rule.ts";

rule(
  "a NodeClaim gets a node, is told what that is, and takes its Machine along",
  { because: "Create returns the instance's labels and capacity, and Delete removes it." },
  async (context) => {
    const claims = await Claims.of(context);
    await claims.create("first", []);
    await claims.initialized("first", stepSeconds);
    expectDescribed(context, claims, "first");
    await restsWith(context, 1);

    await claims.delete("first");

    await restsWith(context, 0);
  },
);

rule(
  "a launch that has to wait is given the same Machine when it is repeated",
  { seconds: 15, because: "Core calls Create again until it succeeds, for one instance." },
  async (context) => {
    const { world, faults, signal } = context;
    const shape = await new Management(context).addShape({ name: "slow" });
    const release = await faults.machines.holdLaunches(shape);
    const claims = await Claims.of(context);
    await claims.create("patient", anyOf(shape));
    const hasMachine = (): true | string => count(world).Machines > 0 || seen(context);
    await waitFor("a Machine", hasMachine, { seconds: stepSeconds, signal });
    // Core's first retries come after one and two seconds.
    await allow(() => count(world).replicas > 1, { seconds: 4, signal });
    await release();

    await gets(context, claims, "patient", shape);
    expectDescribed(context, claims, "patient");
    await restsWith(context, 1);
  },
);

rule(
  "a NodeClaim that no shape fits is refused, and launches nothing",
  {
    seconds: 3,
    because:
      "Create returns InsufficientCapacityError. Until a NodeClaim is launched or gone, core provisions for no pod.",
  },
  async (context) => {
    const { world, invariants, signal } = context;
    const claims = await Claims.of(context);
    await claims.create("too-large", [], { cpu: "2000" });

    const isGone = async (): Promise<true | string> => {
      invariants.throwIfBroken();
      return !(await claims.exists("too-large")) || describeCounts(count(world));
    };
    await waitFor("the NodeClaim to go", isGone, { seconds: stepSeconds, signal });
    await restsWith(context, 0);
  },
);

rule(
  "a launch goes on after the API server refuses any of its writes",
  { seconds: 25, because: "Conflicts and errors are routine, and Create is repeated after each." },
  async (context) => {
    const requests = await context.faults.provider.intercept();
    const claims = await Claims.of(context);
    const refusals = [
      () => requests.refuse(writesTo("machinedeployments"), 500),
      () => requests.refuse(writesTo("machines"), 409, 3),
      () =>
        requests.refuse(
          (request) => writesTo("nodeclaims")(request) && request.body.includes('"annotations"'),
          500,
        ),
    ];

    for (const [index, refuse] of refusals.entries()) {
      const refusal = refuse();
      await claims.create(`refused-${index + 1}`);
      await claims.initialized(`refused-${index + 1}`, stepSeconds);
      await refusal.release();
      await restsWith(context, index + 1);
    }
  },
);

rule(
  "a Node that is not Ready is drained while its Machine exists, and let go once that has gone",
  {
    seconds: 15,
    because: "Core skips the drain just when Get says that the instance is not found.",
  },
  async (context) => {
    const { world, signal } = context;
    const claims = await Claims.of(context);
    await claims.launch("guarded");
    const [machine, node] = [claims.machineOf("guarded"), nodeOf(context, claims, "guarded")];
    await world.workload.create(
      owned({
        ...kinds.pod,
        metadata: {
          name: "guard",
          namespace: "default",
          annotations: { "karpenter.sh/do-not-disrupt": "true" },
        },
        spec: {
          nodeName: node.metadata.name,
          automountServiceAccountToken: false,
          containers: [{ name: "pause", image: "registry.k8s.io/pause:3.10" }],
        },
      }),
    );
    await nodesUnder(context, 1);
    await makeUnready(context, machine, node);

    await claims.delete("guarded");

    const stays = (): true | string => count(world).Nodes === 1 || seen(context);
    await holdFor("the Node to wait for its pod", stays, { seconds: 3, signal }).catch(
      putDownTo("live-machine-not-found"),
    );
    await new Management(context).remove(machine);
    await restsWith(context, 0);
  },
);

rule(
  "after a restart, the NodeClaim of a gone Machine is collected, and that of a live one is kept",
  {
    seconds: 20,
    because: "Core deletes each NodeClaim that List leaves out, unless its Node is Ready.",
  },
  async (context) => {
    const { world, faults, signal } = context;
    const claims = await Claims.of(context);
    await addControlPlaneMachine(context);
    for (const name of ["kept", "gone"]) await claims.launch(name);
    const lost = nodeOf(context, claims, "gone");
    await faults.provider.kill();
    await makeUnready(context, claims.machineOf("kept"), nodeOf(context, claims, "kept"));
    await new Management(context).remove(claims.machineOf("gone"));
    // With no Node, only the collector can notice.
    await world.workload.patch(kinds.node, lost, { metadata: { finalizers: null } });
    await allow(() => count(world).Nodes === 1 && count(world).Machines === 1, {
      seconds: stepSeconds,
      signal,
    });

    await faults.provider.restart();

    const isCollected = (): true | string => {
      const kept = claims.get("kept");
      if (!kept || kept.metadata.deletionTimestamp)
        throw causedBy(
          "live-machine-unlisted",
          new CheckFailed("NodeClaim kept was deleted, and its Machine exists."),
        );
      return !claims.get("gone") || seen(context);
    };
    // Core collects as it starts, and then every two minutes.
    await waitFor("NodeClaim gone to be collected", isCollected, { seconds: 130, signal }).catch(
      putDownTo("gone-machine-listed"),
    );
    await holdFor("NodeClaim kept to stay", isCollected, { seconds: 1, signal });
  },
);

rule(
  "a provider ID may have any form, and come again",
  { seconds: 15, because: "The infrastructure chooses it, and a bare-metal host keeps its own." },
  async (context) => {
    const providerIdFormat = "baremetal:///Rack-1/hosts/Host_7";
    const shape = await new Management(context).addShape(
      { name: "host" },
      {},
      { providerIdFormat },
    );
    const claims = await Claims.of(context);

    for (const name of ["earlier", "later"]) {
      await claims.create(name, anyOf(shape));
      await gets(context, claims, name, shape);
      await restsWith(context, 1);
      await claims.delete(name);
      await restsWith(context, 0);
    }
  },
);

function seen({ world }: TestContext): string {
  return describeCounts(count(world));
}

/** Every real management cluster has these: a provider ID, and no MachineDeployment. */
async function addControlPlaneMachine(context: TestContext): Promise<void> {
  const name = "control-plane";
  const { apiGroup, kind } = stubs.infrastructure;
  await new Management(context).create({
    ...kinds.machine,
    metadata: {
      name,
      namespace: neighbourNamespace,
      labels: { ...ofOtherCluster, "cluster.x-k8s.io/control-plane": "" },
    },
    spec: {
      clusterName: adoptedCluster,
      providerID: `elsewhere://${name}`,
      bootstrap: { dataSecretName: name },
      infrastructureRef: { apiGroup, kind, name },
    },
  });
}

function expectDescribed(context: TestContext, claims: Claims, name: string): void {
  const [claim, node] = [claims.get(name), nodeOf(context, claims, name)];
  const label = [instanceType, zone, arch].find(
    (key) => labelOf(claim, key) !== labelOf(node, key),
  );
  if (label)
    throw causedBy(
      "label-misreported",
      new CheckFailed(
        `NodeClaim ${name} has ${label}=${labelOf(claim, label)}, and its Node has ${labelOf(node, label)}.`,
      ),
    );
  for (const field of ["capacity", "allocatable"] as const)
    for (const resource of ["cpu", "memory", "pods"])
      if (!(amountOf(claim?.status?.[field]?.[resource] ?? 0) > 0))
        throw causedBy(
          "capacity-unreported",
          new CheckFailed(`NodeClaim ${name} has no ${resource} in its status.${field}.`),
        );
}

async function makeUnready(context: TestContext, machine: Machine, node: Node): Promise<void> {
  const { world, faults, signal } = context;
  const { name } = node.metadata;
  await faults.machines.fail(machine);
  // The kubelet may report once more as it ends.
  const staysUnready = async (): Promise<true | string> => {
    const conditions = [{ type: "Ready", status: "False", lastTransitionTime: new Date() }];
    await world.workload.patchNodeStatus(name, { conditions });
    const isReady = async (): Promise<boolean> =>
      hasCondition((await world.workload.get(kinds.node, name)) ?? node, "Ready");
    return !(await allow(isReady, { seconds: 1, signal, everyMs: 500 })) || "its kubelet reports";
  };
  await waitFor(`Node ${name} to stay unready`, staysUnready, { seconds: stepSeconds, signal });
}
