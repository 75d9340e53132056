import type { Violation } from "../results.ts";
import { maxSizeAnnotation } from "../../lib/settings/shape.ts";
import { TimeoutError, waitFor, type WaitOptions } from "../../lib/wait.ts";
import { kinds, type Machine, type MachineDeployment, type NodeClaim } from "./objects.ts";
import { type Counts, countsAre, describeCounts, type World } from "./world.ts";

/** Watches both clusters for what must never happen, whether or not the test notices. */
export class Invariants {
  private readonly found = new Map<string, Violation>();
  private readonly confirmations = new Map<string, Promise<void>>();

  constructor(
    private readonly world: World,
    until: AbortSignal,
    private readonly onViolation?: (violation: Violation) => void,
  ) {
    world.nodeClaims.onChange((claim, isGone) => isGone || this.checkProviderId(claim), until);
    world.machineDeployments.onChange((deployment) => this.checkSize(deployment), until);
    world.machines.onChange((machine, isGone) => {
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
  report(key: string, violation: Violation): void {
    const isNew = !this.found.has(`${violation.invariant} ${key}`);
    this.found.set(`${violation.invariant} ${key}`, violation);
    if (isNew) this.onViolation?.(violation);
  }

  /** For a Machine that the test itself takes away. */
  excuseLossOf(machine: string): void {
    this.confirmations.set(machine, Promise.resolve());
  }

  async violations(): Promise<Violation[]> {
    await Promise.all(this.confirmations.values());
    return [...this.found.values()];
  }

  /** Gives the world time to come to rest at these counts. Returns whether it did. */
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
      this.report(when, { invariant: "counts-agree", message: error.message });
      return false;
    }
  }

  private claimsOn(providerId: string | undefined): NodeClaim[] {
    if (!providerId) return [];
    return this.world.nodeClaims.list().filter(({ status }) => status?.providerID === providerId);
  }

  private checkProviderId({ status }: NodeClaim): void {
    const names = this.claimsOn(status?.providerID).map(({ metadata }) => metadata.name);
    if (names.length < 2) return;
    const message = `NodeClaims ${names.sort().join(" and ")} share the provider ID ${status?.providerID}.`;
    this.report(`${status?.providerID}`, { invariant: "unique-provider-id", message });
  }

  private checkSize({ metadata, spec: { replicas = 0 } }: MachineDeployment): void {
    const max = Number(metadata.annotations?.[maxSizeAnnotation] ?? Infinity);
    if (replicas <= max) return;
    const message = `MachineDeployment ${metadata.name} has ${replicas} replicas; its maximum is ${max}.`;
    this.report(metadata.name, { invariant: "max-size", message });
  }

  private async checkRemoval({ metadata, spec }: Machine): Promise<void> {
    const removedAt = new Date(metadata.deletionTimestamp ?? Date.now());
    for (const cached of this.claimsOn(spec.providerID)) {
      // The two clusters' watches lag differently, so the claim's deletion may be on its way here.
      const claim = await this.world.workload.get(kinds.nodeClaim, cached.metadata.name);
      const releasedAt = claim?.metadata.deletionTimestamp;
      if (!claim || (releasedAt && new Date(releasedAt) <= removedAt)) continue;
      const message = `Machine ${metadata.name} was removed while its NodeClaim ${claim.metadata.name} lived.`;
      this.report(metadata.name, { invariant: "machine-lost", message });
    }
  }
}
