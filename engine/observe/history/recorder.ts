import { existsSync, truncateSync } from "node:fs";
import { LogTail } from "../../../lib/host/logs.ts";
import type { Watched } from "../../cluster/client.ts";
import type { StackConnection } from "../../cluster/connection.ts";
import type { Resource } from "../../cluster/objects.ts";
import {
  type FaultFacts,
  objectName,
  type RecordedKind,
  type RecordedWrite,
} from "../../record/writes.ts";
import { type Facts, factsOf } from "./facts.ts";
import { historyOf } from "./history.ts";
import { type Refusal, type Version, watchVersions, writeIn } from "./sources.ts";

/** A watch can deliver a write before the audit log has it. */
export const auditLagSeconds = 2;

/** Records the writes of one test, and the faults that fire in it. */
export class Recorder {
  private readonly initial = new Map<string, Facts>();
  private readonly seen: (Version | Refusal)[] = [];
  private readonly faults: RecordedWrite[] = [];
  private readonly auditLogs: LogTail[];
  private history: RecordedWrite[] = [];

  constructor({ world, folder }: Pick<StackConnection, "world" | "folder">, until: AbortSignal) {
    const paths = ["management", "workload"]
      .map((cluster) => folder.auditLog(cluster))
      .filter((path) => existsSync(path));
    // The API servers append, so this keeps the logs as short as one test.
    for (const path of paths) truncateSync(path);
    this.auditLogs = paths.map((path) => new LogTail(path, Infinity));
    const kinds: [RecordedKind, Watched<Resource>][] = [
      ["NodeClaim", world.nodeClaims],
      ["Node", world.nodes],
    ];
    for (const { machines, machineSets, machineDeployments } of [world, world.otherClusters])
      kinds.push(
        ["Machine", machines],
        ["MachineSet", machineSets],
        ["MachineDeployment", machineDeployments],
      );
    for (const [kind, objects] of kinds) {
      for (const object of objects.list())
        this.initial.set(objectName(kind, object.metadata), factsOf(object));
      if (paths.length === 0)
        watchVersions(kind, objects, until, (version) => this.seen.push(version));
    }
  }

  noteFault(fault: Pick<RecordedWrite, "object" | "change"> & FaultFacts): void {
    const at = new Date().toISOString();
    this.faults.push({ at, actor: "test", verb: "fault", deciding: true, ...fault });
  }

  /** All so far. */
  writes(): RecordedWrite[] {
    for (const log of this.auditLogs)
      for (const lines of log.batches())
        this.seen.push(...lines.flatMap((line) => writeIn(line) ?? []));
    if (this.history.length < this.seen.length + this.faults.length)
      this.history = historyOf(this.initial, this.seen, this.faults);
    return this.history;
  }
}
