import { CheckFailed } from "../../lib/errors.ts";
import { maxSizeAnnotation } from "../../lib/settings/shape.ts";
import { machineNamespace } from "../../lib/stack/description.ts";
import { allow, secondsSince, TimeoutError, waitFor, type WaitOptions } from "../../lib/wait.ts";
import type { Watched } from "../cluster/client.ts";
import {
  deploymentLabel,
  kinds,
  type Machine,
  type MachineDeployment,
  type NodeClaim,
  type Resource,
} from "../cluster/objects.ts";
import { type Counts, countsAre, describeCounts, type World } from "../cluster/world.ts";
import type { ViolationRecord } from "../record/record.ts";
import { objectName, type RecordedWrite } from "../record/writes.ts";
import { orderedLoss, orderedSize } from "./history/orders.ts";
import { auditLagSeconds } from "./history/recorder.ts";
import { Leftovers } from "./leftovers.ts";
import { mismatches } from "./mismatch.ts";
import { Neighbours } from "./neighbours.ts";

function nameOf({ metadata }: Resource): string {
  return metadata.name;
}

/** Whether a violation still holds. An event has no such function. */
type Persists = () => boolean;

function whileThere(objects: Watched<Resource>, { metadata }: Resource): Persists {
  return () =>
    objects
      .list()
      .some(
        (each) => nameOf(each) === metadata.name && each.metadata.namespace === metadata.namespace,
      );
}

export class InvariantBroken extends CheckFailed {}

export interface InvariantHooks {
  /** The test's writes so far. */
  writes: () => RecordedWrite[];
  /** Called once for each violation, which it may add to. */
  onViolation?: (violation: ViolationRecord) => void;
}

interface Sighting {
  violation: ViolationRecord & { at: string };
  persists?: Persists;
}

/** Watches both clusters for what must never happen, whether or not the test notices. */
export class Invariants {
  readonly leftovers: Leftovers;
  private readonly neighbours: Neighbours;
  private readonly found = new Map<string, Sighting>();
  private readonly confirmations: Promise<void>[] = [];
  /** The Machines whose removal has been looked at, or is excused. */
  private readonly removed = new Set<string>();
  private readonly excused = new Set<string>();
  /** When each NodeClaim was deleted, as its watch told. */
  private readonly claimDeletions = new Map<string, Date>();
  /** Checks for which the API server gave no answer. They are made on the watch's word, in the end. */
  private readonly unanswered: (() => void)[] = [];
  isStopped = false;
  private readonly matched = new Set<string>();

  constructor(
    private readonly world: World,
    until: AbortSignal,
    private readonly hooks: InvariantHooks,
  ) {
    this.leftovers = new Leftovers(world);
    this.neighbours = new Neighbours(world, until);
    world.nodeClaims.onChange((claim, isGone) => {
      const { uid = nameOf(claim), deletionTimestamp } = claim.metadata;
      if (isGone || deletionTimestamp)
        this.claimDeletions.set(uid, new Date(deletionTimestamp ?? 0));
      if (isGone) return;
      this.checkProviderId(claim);
      this.checkMatch(claim);
    }, until);
    world.machineDeployments.onChange((deployment) => this.checkSize(deployment), until);
    world.machines.onChange((machine, isGone) => {
      // This watch may be behind the NodeClaims'.
      for (const claim of isGone ? [] : this.claimsOn(machine.spec.providerID))
        this.checkMatch(claim);
      const object = objectName("Machine", machine.metadata);
      if (!(isGone || machine.metadata.deletionTimestamp) || this.removed.has(object)) return;
      this.removed.add(object);
      this.confirmations.push(this.checkRemoval(machine));
    }, until);
  }

  /** Records a violation. A later one with the same invariant and key replaces it. */
  report(key: string, violation: ViolationRecord, persists?: Persists): void {
    if (this.isStopped && violation.invariant !== "controller-crash") return;
    const earlier = this.found.get(`${violation.invariant} ${key}`)?.violation;
    const at = earlier?.at ?? violation.at ?? new Date().toISOString();
    const timed = { ...earlier, ...violation, at };
    this.found.set(`${violation.invariant} ${key}`, { violation: timed, persists });
    if (!earlier) this.hooks.onViolation?.(timed);
  }

  /** Checks what no watch tells by itself. */
  look(): void {
    if (this.neighbours.haveJustChanged()) this.checkNeighbours();
    this.timeViolations();
  }

  private checkNeighbours(): void {
    for (const [object, violation] of this.neighbours.violationsIn(this.hooks.writes()))
      this.report(object, violation);
  }

  private timeViolations(): void {
    for (const sighting of this.found.values()) {
      if (!sighting.persists) continue;
      sighting.violation.seconds = secondsSince(Date.parse(sighting.violation.at));
      if (!sighting.persists()) sighting.persists = undefined;
    }
  }

  /** Reports no more of the provider's, as the rig is about to remove machines itself. */
  stop(): void {
    this.isStopped = true;
  }

  /** Throws the first violation so far, for a test that has its answer then. */
  throwIfBroken(): void {
    const [first] = this.found.values();
    if (first) throw new InvariantBroken(first.violation.message);
  }

  /** For a Machine that the test has something else take away. */
  excuseLossOf(name: string, namespace = machineNamespace): void {
    for (const set of [this.removed, this.excused])
      set.add(objectName("Machine", { name, namespace }));
  }

  /** Those seen so far, without any that is still being confirmed. */
  soFar(): ViolationRecord[] {
    return [...this.found.values()].map(({ violation }) => violation);
  }

  async violations(): Promise<ViolationRecord[]> {
    await Promise.all(this.confirmations);
    for (const check of this.unanswered.splice(0)) check();
    await Promise.all(this.confirmations);
    this.checkNeighbours();
    this.timeViolations();
    return this.soFar();
  }

  /** Waits for the clusters to reach these counts, and reports why if they do not. */
  async countsSettle(when: string, expected: Counts, options: WaitOptions): Promise<boolean> {
    try {
      await waitFor(
        `${describeCounts(expected)} ${when}`,
        () => countsAre(this.world, expected),
        options,
      );
      return true;
    } catch (error) {
      if (!(error instanceof TimeoutError)) throw error;
      if (this.reportLeftovers(when) === 0)
        this.report(
          when,
          { invariant: "slow-to-settle", message: error.message },
          () => countsAre(this.world, expected) !== true,
        );
      return false;
    }
  }

  /** Returns how many there are. */
  private reportLeftovers(when: string): number {
    const { machines, nodes } = this.world;
    const [leaked, orphans] = [this.leftovers.machines(), this.leftovers.nodes()];
    for (const machine of leaked) {
      const object = objectName("Machine", machine.metadata);
      const message = `Machine ${nameOf(machine)} has no NodeClaim ${when}.`;
      this.report(
        object,
        { invariant: "machine-leaked", message, objects: [object] },
        whileThere(machines, machine),
      );
    }
    for (const node of orphans) {
      const object = objectName("Node", node.metadata);
      const message = `Node ${nameOf(node)} has no Machine ${when}.`;
      this.report(
        object,
        { invariant: "node-orphaned", message, objects: [object] },
        whileThere(nodes, node),
      );
    }
    return leaked.length + orphans.length;
  }

  private checkMatch(claim: NodeClaim): void {
    const [name, id] = [nameOf(claim), claim.status?.providerID];
    if (!id || this.matched.has(name)) return;
    const machine = this.world.machines.list().find(({ spec }) => spec.providerID === id);
    const owner = machine?.metadata.labels?.[deploymentLabel];
    const deployment = this.world.machineDeployments
      .list()
      .find(
        ({ metadata }) =>
          metadata.name === owner && metadata.namespace === machine?.metadata.namespace,
      );
    if (!deployment) return;
    this.matched.add(name);
    const [first] = mismatches(claim, deployment);
    if (first)
      this.report(
        name,
        {
          invariant: "nodeclaim-mismatch",
          message: `NodeClaim ${name} ${first.text}.`,
          cause: first.cause,
          objects: [`NodeClaim/${name}`],
        },
        whileThere(this.world.nodeClaims, claim),
      );
  }

  private claimsOn(providerId: string | undefined): NodeClaim[] {
    if (!providerId) return [];
    return this.world.nodeClaims.list().filter(({ status }) => status?.providerID === providerId);
  }

  private checkProviderId({ status }: NodeClaim): void {
    const names = this.claimsOn(status?.providerID).map(({ metadata }) => metadata.name);
    if (names.length < 2) return;
    const message = `NodeClaims ${names.sort().join(" and ")} share the provider ID ${status?.providerID}.`;
    this.report(
      `${status?.providerID}`,
      {
        invariant: "unique-provider-id",
        message,
        objects: names.map((name) => `NodeClaim/${name}`),
      },
      () => this.claimsOn(status?.providerID).length > 1,
    );
  }

  private checkSize({ metadata, spec: { replicas = 0 } }: MachineDeployment): void {
    const max = Number(metadata.annotations?.[maxSizeAnnotation] ?? Infinity);
    if (replicas <= max) return;
    const object = objectName("MachineDeployment", metadata);
    const message = `MachineDeployment ${metadata.name} has ${replicas} replicas; its maximum is ${max}.`;
    const isAbove = (each: MachineDeployment): boolean =>
      objectName("MachineDeployment", each.metadata) === object && (each.spec.replicas ?? 0) > max;
    const violation = {
      invariant: "max-size" as const,
      message,
      objects: [object],
      at: new Date().toISOString(),
    };
    this.unlessOrdered(
      (writes) => orderedSize(writes, object, replicas),
      () =>
        this.report(object, violation, () => this.world.machineDeployments.list().some(isAbove)),
    );
  }

  private async checkRemoval({ metadata, spec }: Machine): Promise<void> {
    const at = new Date().toISOString();
    const object = objectName("Machine", metadata);
    const removedAt = new Date(metadata.deletionTimestamp ?? at);
    for (const claim of this.claimsOn(spec.providerID)) {
      const check = (releasedAt: Date | undefined): void => {
        if (releasedAt && new Date(releasedAt) <= removedAt) return;
        const message = `Machine ${metadata.name} was removed while its NodeClaim ${nameOf(claim)} lived.`;
        const violation = { invariant: "machine-lost" as const, message, objects: [object], at };
        this.unlessOrdered(
          (writes) => orderedLoss(writes, object, this.excused),
          () => this.report(object, violation, whileThere(this.world.nodeClaims, claim)),
        );
      };
      const { uid = nameOf(claim), deletionTimestamp } = claim.metadata;
      // Ask the API server, because the watch may not have delivered the NodeClaim's deletion yet.
      await this.world.workload.get(kinds.nodeClaim, nameOf(claim)).then(
        (fresh) =>
          check(
            fresh ? fresh.metadata.deletionTimestamp : (this.claimDeletions.get(uid) ?? removedAt),
          ),
        () => this.unanswered.push(() => check(deletionTimestamp ?? this.claimDeletions.get(uid))),
      );
    }
  }

  private unlessOrdered(
    isOrdered: (writes: RecordedWrite[]) => boolean | undefined,
    report: () => void,
  ): void {
    let answer: boolean | undefined;
    const isKnown = (): boolean => (answer = isOrdered(this.hooks.writes())) !== undefined;
    this.confirmations.push(
      allow(isKnown, { seconds: auditLagSeconds }).then(() => void (answer || report())),
    );
  }
}
