import type { Violation } from "../record/results.ts";
import { CheckFailed } from "../../lib/errors.ts";
import { maxSizeAnnotation } from "../../lib/kubernetes/shapes.ts";
import { secondsSince, TimeoutError, waitFor, type WaitOptions } from "../../lib/wait.ts";
import type { Watched } from "../cluster/client.ts";
import { mismatches } from "./mismatch.ts";
import {
  deploymentLabel,
  kinds,
  type Machine,
  type MachineDeployment,
  type NodeClaim,
  type Resource,
} from "../cluster/objects.ts";
import { type Counts, countsAre, describeCounts, type World } from "../cluster/world.ts";

function nameOf({ metadata }: Resource): string {
  return metadata.name;
}

function whileThere(kind: string, objects: Watched<Resource>, name: string): Involved {
  return {
    objects: [`${kind}/${name}`],
    persists: () => objects.list().some((each) => nameOf(each) === name),
  };
}

/** What a violation is about. */
export interface Involved {
  /** Such as `Machine/small-x7k2p`. Without them, its history is that of every object. */
  objects?: string[];
  /** Whether it still holds. An event has none. */
  persists?: () => boolean;
}

export class InvariantBroken extends CheckFailed {}

export interface Sighting extends Involved {
  violation: Violation & { at: string };
}

/** Watches both clusters for what must never happen, whether or not the test notices. */
export class Invariants {
  private readonly found = new Map<string, Sighting>();
  private readonly confirmations = new Map<string, Promise<void>>();
  private isStopped = false;
  private readonly matched = new Set<string>();
  /** The Machines and Nodes that the test did not make, as in a cluster of the user's. */
  private readonly preexisting: Set<string>;

  constructor(
    private readonly world: World,
    until: AbortSignal,
    private readonly onViolation?: (violation: Violation) => void,
  ) {
    this.preexisting = new Set([...world.machines.list(), ...world.nodes.list()].map(nameOf));
    world.nodeClaims.onChange((claim, isGone) => {
      if (isGone) return;
      this.checkProviderId(claim);
      this.checkMatch(claim);
    }, until);
    world.machineDeployments.onChange((deployment) => this.checkSize(deployment), until);
    world.machines.onChange((machine, isGone) => {
      // This watch may be behind the NodeClaims'.
      for (const claim of isGone ? [] : this.claimsOn(machine.spec.providerID))
        this.checkMatch(claim);
      const { name, deletionTimestamp } = machine.metadata;
      if (!(isGone || deletionTimestamp) || this.confirmations.has(name)) return;
      // An API server that cannot answer is reported as a crash.
      this.confirmations.set(
        name,
        this.checkRemoval(machine).catch(() => undefined),
      );
    }, until);
  }

  /** Records a violation. A later one with the same invariant and key replaces it. */
  report(key: string, violation: Violation, involved: Involved = {}): void {
    if (this.isStopped && violation.invariant !== "controller-crash") return;
    const earlier = this.found.get(`${violation.invariant} ${key}`);
    const timed = { at: new Date().toISOString(), ...earlier?.violation, ...violation };
    this.found.set(`${violation.invariant} ${key}`, { violation: timed, ...involved });
    if (!earlier) this.onViolation?.(timed);
  }

  /** Brings up to date how long each violation has lasted. */
  timeViolations(): void {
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

  /** For a Machine that the test itself takes away. */
  excuseLossOf(machine: string): void {
    this.confirmations.set(machine, Promise.resolve());
  }

  async violations(): Promise<Violation[]> {
    return (await this.sightings()).map(({ violation }) => violation);
  }

  async sightings(): Promise<Sighting[]> {
    await Promise.all(this.confirmations.values());
    this.timeViolations();
    return [...this.found.values()];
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
          { persists: () => countsAre(this.world, expected) !== true },
        );
      return false;
    }
  }

  /** Each Machine that no NodeClaim has, and each Node that no Machine has. */
  leftovers(): { leaked: string[]; orphans: string[] } {
    const { nodeClaims, machines, nodes, management } = this.world;
    if (!management) return { leaked: [], orphans: [] };
    const staying = <T extends Resource>(objects: readonly T[]): T[] =>
      objects.filter(
        (each) => !each.metadata.deletionTimestamp && !this.preexisting.has(nameOf(each)),
      );
    const claimed = nodeClaims.list().map(({ status }) => status?.providerID);
    // A NodeClaim that is still launching may yet get one of them.
    const launching = claimed.filter((id) => !id).length;
    const leaked = staying(machines.list())
      .filter(({ spec }) => !spec.providerID || !claimed.includes(spec.providerID))
      .slice(launching);
    const backed = new Set(machines.list().map(({ spec }) => spec.providerID));
    const orphans = staying(nodes.list()).filter(({ spec }) => !backed.has(spec?.providerID));
    return { leaked: leaked.map(nameOf), orphans: orphans.map(nameOf) };
  }

  /** Returns how many there are. */
  private reportLeftovers(when: string): number {
    const { machines, nodes } = this.world;
    const { leaked, orphans } = this.leftovers();
    for (const name of leaked)
      this.report(
        name,
        { invariant: "machine-leaked", message: `Machine ${name} has no NodeClaim ${when}.` },
        whileThere("Machine", machines, name),
      );
    for (const name of orphans)
      this.report(
        name,
        { invariant: "node-orphaned", message: `Node ${name} has no Machine ${when}.` },
        whileThere("Node", nodes, name),
      );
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
          message: `NodeClaim ${name} ${first}.`,
        },
        whileThere("NodeClaim", this.world.nodeClaims, name),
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
      { invariant: "unique-provider-id", message },
      {
        objects: names.map((name) => `NodeClaim/${name}`),
        persists: () => this.claimsOn(status?.providerID).length > 1,
      },
    );
  }

  private checkSize({ metadata, spec: { replicas = 0 } }: MachineDeployment): void {
    const max = Number(metadata.annotations?.[maxSizeAnnotation] ?? Infinity);
    if (replicas <= max) return;
    const message = `MachineDeployment ${metadata.name} has ${replicas} replicas; its maximum is ${max}.`;
    const isAbove = (each: MachineDeployment): boolean =>
      nameOf(each) === metadata.name && (each.spec.replicas ?? 0) > max;
    this.report(
      metadata.name,
      { invariant: "max-size", message },
      {
        objects: [`MachineDeployment/${metadata.name}`],
        persists: () => this.world.machineDeployments.list().some(isAbove),
      },
    );
  }

  private async checkRemoval({ metadata, spec }: Machine): Promise<void> {
    const removedAt = new Date(metadata.deletionTimestamp ?? Date.now());
    for (const cached of this.claimsOn(spec.providerID)) {
      // Ask the API server, because the watch may not have delivered the NodeClaim's deletion yet.
      const claim = await this.world.workload.get(kinds.nodeClaim, cached.metadata.name);
      const releasedAt = claim?.metadata.deletionTimestamp;
      if (!claim || (releasedAt && new Date(releasedAt) <= removedAt)) continue;
      const message = `Machine ${metadata.name} was removed while its NodeClaim ${claim.metadata.name} lived.`;
      this.report(
        metadata.name,
        { invariant: "machine-lost", message },
        // The cause is in writes about other machines.
        { persists: whileThere("NodeClaim", this.world.nodeClaims, nameOf(claim)).persists },
      );
    }
  }
}
