import { instanceType } from "../../../lib/settings/shape.ts";
import { allow } from "../../../lib/wait.ts";
import type { Watched } from "../../cluster/client.ts";
import {
  deploymentLabel,
  hasCondition,
  isOfMachineSet,
  kinds,
  labelOf,
  type Machine,
  type Resource,
} from "../../cluster/objects.ts";
import { setReplicas } from "../../cluster/world.ts";
import { lonePods } from "../builders.ts";
import { remediationMark } from "../management.ts";
import type { ActionKind, Step } from "./schema.ts";
import { podsName, poolName, type Fixture } from "./fixture.ts";

/** Returns false if it found nothing to act on. */
type Action<K extends ActionKind> = (fixture: Fixture, step: Step<K>) => Promise<boolean | void>;

/** How long a step waits for something to act on. */
const targetSeconds = 10;

const actions: { [K in ActionKind]: Action<K> } = {
  async scalePods(fixture, { replicas, shape }) {
    const { workload } = fixture.context.world;
    await fixture.needNodePool();
    const nodeSelector =
      shape === "any" ? undefined : { [instanceType]: fixture.shape(shape).name };
    const pods = lonePods(podsName(shape), replicas, { nodeSelector });
    if (fixture.pods.has(shape))
      await workload.patch(kinds.deployment, pods, { spec: { replicas } });
    else await workload.create(pods);
    fixture.pods.set(shape, replicas);
  },

  async createNodeClaim(fixture, { shape }) {
    const { claims, context } = fixture;
    const name = fixture.freshName("claim");
    await claims.create(name, fixture.requirementsOf(shape));
    // The next step may be for the newest. One that the provider refuses is gone again at once.
    await allow(() => Boolean(claims.get(name)), { seconds: 1, signal: context.signal });
  },

  deleteNodeClaim: (fixture, step) =>
    onOne(fixture, fixture.context.world.nodeClaims, step, {
      act: ({ metadata }) => fixture.claims.delete(metadata.name),
    }),

  changeNodePool: (fixture) =>
    patchNodePool(fixture, {
      template: { metadata: { labels: { "example.com/revision": fixture.freshName("change") } } },
    }),

  async deleteNodePool(fixture) {
    if (!fixture.hasNodePool) return false;
    fixture.hasNodePool = false;
    return fixture.context.world.workload.delete(kinds.nodePool, { metadata: { name: poolName } });
  },

  consolidate: (fixture) =>
    patchNodePool(fixture, {
      disruption: { consolidationPolicy: "WhenEmptyOrUnderutilized", consolidateAfter: "0s" },
    }),

  async rollOut(fixture, { shape }) {
    const { name } = fixture.shape(shape);
    const { machines } = fixture.context.world;
    const own = machines.list().filter((machine) => labelOf(machine, deploymentLabel) === name);
    return own.every(isOfMachineSet) && fixture.management.rollOut(name);
  },

  remediate: (fixture, step) =>
    onMachine(fixture, step, {
      fits: (machine) =>
        isOfMachineSet(machine) && !(remediationMark in (machine.metadata.annotations ?? {})),
      act: (machine) => fixture.management.markUnhealthy(machine),
    }),

  deleteMachine: (fixture, step) =>
    onMachine(fixture, step, {
      act({ metadata: { name } }) {
        fixture.context.invariants.excuseLossOf(name);
        return fixture.management.delete(kinds.machine, name);
      },
    }),

  setReplicas: (fixture, { replicas, shape }) =>
    setReplicas(fixture.context.world, fixture.shape(shape).name, replicas),

  failMachine(fixture, step) {
    const { world, faults } = fixture.context;
    // Core gives any other machine a quarter of an hour to come up.
    const isUp = ({ metadata, spec }: Machine): boolean =>
      world.kubelets.list().some((pod) => pod.metadata.name === metadata.name) &&
      world.nodeClaims
        .list()
        .some(
          (claim) =>
            claim.status?.providerID === spec.providerID && hasCondition(claim, "Initialized"),
        );
    return onMachine(fixture, step, {
      fits: isUp,
      act: (machine) => faults.machines.fail(machine),
    });
  },

  restartProvider: ({ context }) => context.faults.provider.restart(),
};

/** Tells whether the step found something to act on. */
export async function act<K extends ActionKind>(
  fixture: Fixture,
  step: Step<K> & { kind: K },
): Promise<boolean> {
  return (await actions[step.kind](fixture, step)) !== false;
}

async function patchNodePool(
  { hasNodePool, context }: Fixture,
  spec: object,
): Promise<false | void> {
  const pool = { metadata: { name: poolName } };
  return hasNodePool && context.world.workload.patch(kinds.nodePool, pool, { spec });
}

interface Choice<T> {
  fits?: (object: T) => boolean;
  act: (object: T) => Promise<void>;
}

function onMachine(
  fixture: Fixture,
  step: { which: string },
  { fits = () => true, act }: Choice<Machine>,
): Promise<boolean> {
  const isOwn = (machine: Machine): boolean => fixture.owns(machine) && fits(machine);
  return onOne(fixture, fixture.context.world.machines, step, { fits: isOwn, act });
}

/** Acts on the oldest or the newest that fits, and is not being deleted. */
async function onOne<T extends Resource>(
  { context: { signal } }: Fixture,
  objects: Watched<T>,
  { which }: { which: string },
  { fits = () => true, act }: Choice<T>,
): Promise<boolean> {
  const candidates = (): T[] =>
    objects.list().filter((each) => !each.metadata.deletionTimestamp && fits(each));
  await allow(() => candidates().length > 0, { seconds: targetSeconds, signal });
  const chosen = candidates()
    .sort(byAge)
    .at(which === "oldest" ? 0 : -1);
  if (!chosen) return false;
  await act(chosen);
  // Otherwise the next step could choose it again.
  const isShown = (): boolean =>
    candidates().every(({ metadata }) => metadata.uid !== chosen.metadata.uid);
  await allow(isShown, { seconds: 2, signal, everyMs: 20 });
  return true;
}

function byAge({ metadata: one }: Resource, { metadata: other }: Resource): number {
  const [a, b] = [new Date(one.creationTimestamp ?? 0), new Date(other.creationTimestamp ?? 0)];
  return a.getTime() - b.getTime() || one.name.localeCompare(other.name, "en", { numeric: true });
}
