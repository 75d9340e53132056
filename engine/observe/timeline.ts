import { secondsSince } from "../../lib/wait.ts";
import { hasCondition, isRunning } from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";
import { type Phase, phases, type ScaleResult } from "../record/scale.ts";

/** Notes when each node first reaches each phase. */
export class Timeline {
  readonly start = Date.now();
  /** By the name of a NodeClaim, or the one name that a Machine, its kubelet and its Node share. */
  private readonly times = new Map<string, Partial<Record<Phase, number>>>();
  private readonly machineOfClaim = new Map<string, string | undefined>();

  constructor(world: World, until: AbortSignal) {
    world.nodeClaims.onChange((claim, isGone) => {
      const { name, deletionTimestamp } = claim.metadata;
      const machine = claim.status?.providerID?.replace("kubemark://", "");
      this.machineOfClaim.set(name, machine);
      this.mark(name, {
        claimed: true,
        launched: Boolean(machine),
        registered: hasCondition(claim, "Registered"),
        initialized: hasCondition(claim, "Initialized"),
        deleting: Boolean(deletionTimestamp),
        gone: isGone,
      });
    }, until);
    world.machines.onChange(
      ({ metadata }) => this.mark(metadata.name, { machineCreated: true }),
      until,
    );
    world.kubelets.onChange(
      (pod) => this.mark(pod.metadata.name, { kubeletStarted: isRunning(pod) }),
      until,
    );
    world.pods.onChange(
      (pod) => this.mark(pod.spec.nodeName ?? "", { podRunning: isRunning(pod) }),
      until,
    );
  }

  perNode(): ScaleResult["perNode"] {
    return [...this.machineOfClaim].map(([nodeClaim, machine]) => ({
      nodeClaim,
      seconds: { ...(machine && this.times.get(machine)), ...this.times.get(nodeClaim) },
    }));
  }

  private mark(name: string, reached: Partial<Record<Phase, boolean>>): void {
    const times = this.times.get(name) ?? {};
    for (const phase of phases) if (reached[phase]) times[phase] ??= secondsSince(this.start);
    this.times.set(name, times);
  }
}
