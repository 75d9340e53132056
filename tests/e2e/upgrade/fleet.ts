import { causedBy, hadEarlierAt, type Machine, scaledBy } from "../../../engine/built-in.ts";
import {
  allow,
  CheckFailed,
  count,
  createNodePool,
  describeCounts,
  hasCondition,
  instanceType,
  isAtRest,
  isRunning,
  kinds,
  labelOf,
  lonePods,
  Management,
  nodesUnder,
  oneOf,
  type Resource,
  type Shape,
  type TestContext,
  waitFor,
} from "../../../engine/testing.ts";

/** Core asks after every NodeClaim as it starts, and looks for one to disrupt every ten seconds. */
const watchSeconds = 15;

/** One NodePool, whose nodes each have a shape and a pod to themselves. */
export class Fleet {
  /** By shape: the NodeClaim and the pod that must stay. */
  private readonly live = new Map<Shape, { claim: Resource; pod: Resource }>();
  private launchedAt = "";

  private constructor(private readonly context: TestContext) {}

  /** Returns it with three shapes of its own. The stack's have namesakes, to which an earlier provider may stray. */
  static async on(context: TestContext): Promise<[Fleet, Shape, Shape, Shape]> {
    const management = new Management(context);
    const ofSize = (cpu: number): Promise<Shape> =>
      management.addShape({ name: `upgraded-${cpu}`, cpu, memory: `${4 * cpu}Gi` });
    const [first, second, third] = await Promise.all([ofSize(2), ofSize(4), ofSize(8)]);
    const requirements = [oneOf(instanceType, first.name, second.name, third.name)];
    await createNodePool(context, "upgraded", { requirements });
    return [new Fleet(context), first, second, third];
  }

  /** One at a time, so that no race between launches is met by chance. */
  async launch(...shapes: Shape[]): Promise<void> {
    for (const shape of shapes) {
      await this.addPod(shape);
      await this.settleWith(shape);
    }
  }

  addPod(shape: Shape): Promise<void> {
    this.launchedAt = new Date().toISOString();
    return this.context.world.workload.create(this.podsFor(shape));
  }

  /** Waits until that shape's pod runs, which must then stay too. */
  async settleWith(shape: Shape): Promise<void> {
    const { world } = this.context;
    const isItsOwn = (pod: Resource): boolean => labelOf(pod, "app") === shape.name;
    // A pod can run before its NodeClaim names the Machine, which then looks unclaimed.
    const runs = (): true | string =>
      (world.pods.list().some((pod) => isItsOwn(pod) && isRunning(pod)) &&
        world.nodeClaims.list().every((claim) => hasCondition(claim, "Initialized"))) ||
      this.counts();
    await this.until(`a pod to run on ${shape.name}`, runs);
    await this.removeEarliersSurplus(shape);
    await this.until("the clusters to come to rest", () =>
      runs() === true ? isAtRest(this.context) : runs(),
    );
    const [node] = await nodesUnder(this.context, 1, isItsOwn);
    const claim = world.nodeClaims
      .list()
      .find(({ status }) => status?.providerID === node?.spec?.providerID);
    const pod = world.pods.list().find(isItsOwn);
    if (!claim || !pod) throw new CheckFailed(`Node ${node?.metadata.name} has no NodeClaim.`);
    this.live.set(shape, { claim, pod });
  }

  /** Deletes the shape's pod, and then its NodeClaim. */
  async beginRemoval(shape: Shape): Promise<void> {
    const { world } = this.context;
    const { claim, pod } = this.live.get(shape) ?? {};
    this.live.delete(shape);
    await world.workload.delete(kinds.deployment, this.podsFor(shape));
    await this.until("its pod to go", () => !find(world.pods.list(), pod) || "it is still there");
    if (claim) await world.workload.delete(kinds.nodeClaim, claim);
  }

  async remove(...shapes: Shape[]): Promise<void> {
    for (const shape of shapes) {
      await this.beginRemoval(shape);
      await this.settle();
    }
  }

  /** Waits until only the nodes that must stay are left. */
  settle(): Promise<void> {
    return this.until(`${this.live.size} whole node(s) to be left`, () =>
      count(this.context.world).NodeClaims === this.live.size
        ? isAtRest(this.context)
        : this.counts(),
    );
  }

  async staysUndisturbed(): Promise<void> {
    const neverOver = (): boolean => (this.checkLiveNodes(), false);
    await allow(neverOver, { seconds: watchSeconds, signal: this.context.signal });
  }

  /** A wait that ends at once if a live node is disturbed. */
  until(what: string, condition: () => true | string): Promise<void> {
    const isDone = (): true | string => (this.checkLiveNodes(), condition());
    return waitFor(what, isDone, { seconds: 75, signal: this.context.signal });
  }

  counts(): string {
    return describeCounts(count(this.context.world));
  }

  /** An earlier provider that leaks in a launch would otherwise keep any upgrade from being tested. */
  private async removeEarliersSurplus(shape: Shape): Promise<void> {
    const { world, invariants, signal } = this.context;
    const writes = this.context.writes();
    const { up, down } = scaledBy(
      writes.filter(
        ({ at, actor }) =>
          at >= this.launchedAt && actor === "provider" && hadEarlierAt(writes, at),
      ),
    );
    const isOver = (): boolean => count(world).replicas <= this.live.size + 1;
    for (let surplus = up - down - 1; surplus > 0 && !isOver(); surplus--) {
      // Cluster API deletes only a Node that it has matched to its Machine.
      const leaked = (): Machine | undefined =>
        invariants.leftovers.unclaimed().find((machine) => hasCondition(machine, "NodeReady"));
      await allow(() => isOver() || Boolean(leaked()), { seconds: 30, signal });
      const machine = leaked();
      if (!machine) return;
      await new Management(this.context).remove(machine);
      await this.until(
        `a surplus Machine of ${shape.name} to go`,
        () => !find(world.machines.list(), machine) || this.counts(),
      );
      for (const pod of world.pods
        .list()
        .filter(({ spec }) => spec.nodeName === machine.metadata.name))
        await world.workload.delete(kinds.pod, pod);
    }
  }

  private checkLiveNodes(): void {
    const { world, invariants } = this.context;
    invariants.throwIfBroken();
    for (const [shape, was] of this.live) {
      const [claim, pod] = [
        find(world.nodeClaims.list(), was.claim),
        find(world.pods.list(), was.pod),
      ];
      const name = `NodeClaim ${was.claim.metadata.name}, of ${shape.name},`;
      if (claim && hasCondition(claim, "Drifted")) {
        const { reason } = claim.status?.conditions?.find(({ type }) => type === "Drifted") ?? {};
        throw causedBy("live-node-drifted", new CheckFailed(`${name} has drifted: ${reason}.`));
      }
      const machine = world.machines
        .list()
        .find(({ spec }) => spec.providerID === claim?.status?.providerID);
      // The invariant machine-lost tells more of why a Machine goes.
      if (claim && (!machine || machine.metadata.deletionTimestamp)) continue;
      if (!claim || claim.metadata.deletionTimestamp || !pod || pod.metadata.deletionTimestamp)
        throw causedBy(
          "live-node-replaced",
          new CheckFailed(`${name} has lost pod ${was.pod.metadata.name}, or is being deleted.`),
        );
    }
  }

  private podsFor(shape: Shape): ReturnType<typeof lonePods> {
    return lonePods(shape.name, 1, { nodeSelector: { [instanceType]: shape.name } });
  }
}

function find<T extends Resource>(objects: readonly T[], earlier?: Resource): T | undefined {
  return objects.find(({ metadata }) => metadata.uid === earlier?.metadata.uid);
}
