import { existsSync, truncateSync } from "node:fs";
import type { Write } from "../../record/results.ts";
import type { Watched } from "../../cluster/client.ts";
import type { StackConnection } from "../../cluster/connection.ts";
import type { Resource } from "../../cluster/objects.ts";
import { type Facts, factsOf } from "./facts.ts";
import { History } from "./history.ts";
import { type Refusal, type Version, watchVersions, writesIn } from "./sources.ts";

/** Records the writes of one test. An audit log is read only if someone asks for the history. */
export class Recorder {
  private readonly initial = new Map<string, Facts>();
  private readonly watched: Version[] = [];
  private readonly auditLogs: string[];

  constructor({ world, folder }: Pick<StackConnection, "world" | "folder">, until: AbortSignal) {
    this.auditLogs = ["management", "workload"]
      .map((cluster) => folder.auditLog(cluster))
      .filter((path) => existsSync(path));
    // The API servers append, so this keeps the logs as short as one test.
    for (const path of this.auditLogs) truncateSync(path);
    const kinds: Record<string, Watched<Resource>> = {
      NodeClaim: world.nodeClaims,
      Node: world.nodes,
      Machine: world.machines,
      MachineSet: world.machineSets,
      MachineDeployment: world.machineDeployments,
    };
    for (const [kind, objects] of Object.entries(kinds)) {
      for (const object of objects.list())
        this.initial.set(`${kind}/${object.metadata.name}`, factsOf(object));
      if (this.auditLogs.length === 0)
        watchVersions(kind, objects, until, (version) => this.watched.push(version));
    }
  }

  async history(faults: Write[]): Promise<History> {
    const seen: (Version | Refusal)[] = [...this.watched];
    for (const path of this.auditLogs) for await (const write of writesIn(path)) seen.push(write);
    return new History(this.initial, seen, faults);
  }
}
