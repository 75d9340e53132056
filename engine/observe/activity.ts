import type { StackConnection } from "../cluster/connection.ts";
import { isDeletedBySuite } from "../cluster/objects.ts";
import type { Sample } from "../record/record.ts";

/** How many pods, NodeClaims, Machines and Nodes there are over one test: a sample for each second in which it changed. */
export class Activity {
  readonly samples: Sample[] = [];
  sawNodeClaim = false;
  /** The suite's clean-up was the first to delete a NodeClaim. */
  suiteDeletedNodeClaim = false;
  private readonly start = Date.now();

  constructor(
    private readonly connection: Pick<StackConnection, "world">,
    until: AbortSignal,
  ) {
    // A NodeClaim can come and go between two samples.
    const deleted = new Set<string>();
    connection.world.nodeClaims.onChange((nodeClaim) => {
      const { name, deletionTimestamp } = nodeClaim.metadata;
      this.sawNodeClaim = true;
      if (!deletionTimestamp || deleted.has(name)) return;
      deleted.add(name);
      this.suiteDeletedNodeClaim ||= isDeletedBySuite(nodeClaim);
    }, until);
    this.sample();
  }

  sample(): void {
    const { pods, nodeClaims, machines, nodes } = this.connection.world;
    const counts = [pods, nodeClaims, machines, nodes].map((kind) => kind.list().length);
    const [lastSecond, ...last] = this.samples.at(-1) ?? [];
    if (last.join() === counts.join()) return;
    const second = Math.ceil((Date.now() - this.start) / 1000);
    if (second === lastSecond) this.samples.pop();
    this.samples.push([second, ...counts] as Sample);
  }
}
