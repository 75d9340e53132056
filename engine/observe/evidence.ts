import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { stringify } from "yaml";
import { messageOf } from "../../lib/errors.ts";
import { sha256 } from "../../lib/hash.ts";
import { LogTail, shorten } from "../../lib/host/logs.ts";
import type { Client } from "../cluster/client.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { type Event, kinds, type Resource } from "../cluster/objects.ts";
import { type Observations, type Place, type Stall, testId } from "../record/record.ts";
import { hasBrokenKubelet, obstaclesIn, stallsIn } from "./stalls.ts";

interface Snapshot {
  objects: Record<"workload" | "management", Resource[]>;
  stalls: Stall[];
  hasBrokenKubelet: boolean;
}

/** What someone else needs to triage a failure. It holds no Secret and no NodeClass. */
export class Evidence {
  readonly path: string;
  failedAt?: number;
  private readonly start = Date.now();
  private readonly logs: Map<string, LogTail>;
  private snapshot?: Snapshot;

  constructor(
    private readonly connection: StackConnection,
    private readonly folder: { root: string; path: string },
    place: Place,
  ) {
    const { name: test, round } = place;
    const name = [
      test.replace(/\W+/g, "-").slice(0, 100),
      sha256(testId(place)).slice(0, 6),
      round,
    ];
    this.path = join(folder.root, folder.path, name.filter(Boolean).join("-"));
    const tailOf = (component: string): LogTail => new LogTail(connection.folder.log(component));
    this.logs = new Map(connection.stack.components.map((each) => [each, tailOf(each)]));
  }

  /** The path of a file in this test's folder. */
  file(name: string): string {
    mkdirSync(this.path, { recursive: true });
    return join(this.path, name);
  }

  /** Takes the objects from the watches, as they are before any clean-up. */
  captureOnce(): void {
    const { world } = this.connection;
    const { nodePools, nodeClaims, nodes, pods, machineDeployments, machines, kubelets } = world;
    this.snapshot ??= {
      objects: {
        workload: [nodePools, nodeClaims, nodes, pods].flatMap((kind): readonly Resource[] =>
          kind.list(),
        ),
        management: [machineDeployments, machines, kubelets].flatMap((kind): readonly Resource[] =>
          kind.list(),
        ),
      },
      stalls: this.stallsNow(),
      hasBrokenKubelet: hasBrokenKubelet(world),
    };
  }

  /** Replaces a snapshot that a violation took with one from the first failure. */
  captureFailure(): void {
    if (!this.failedAt) this.snapshot = undefined;
    this.failedAt ??= Date.now();
    this.captureOnce();
  }

  /** No provider can pass a test whose kubelet is broken. */
  showsBrokenKubelet(): boolean {
    return this.snapshot?.hasBrokenKubelet ?? false;
  }

  stallsNow(): Stall[] {
    const { world } = this.connection;
    return [...stallsIn(world), ...obstaclesIn(world)];
  }

  get stalls(): Stall[] | undefined {
    return this.snapshot?.stalls;
  }

  get isWanted(): boolean {
    return this.snapshot !== undefined;
  }

  /** Writes what was captured, with this test's part of each log. */
  async save(): Promise<Pick<Observations, "evidence" | "events">> {
    if (!this.snapshot) return {};
    let warnings: string[] = [];
    for (const [component, log] of this.logs) log.copyTo(this.file(`${component}.log`));
    for (const cluster of ["workload", "management"] as const) {
      const client = this.connection.world[cluster];
      if (!client) continue;
      const objects = this.snapshot.objects[cluster].map((object) =>
        stringify({ ...object, metadata: { ...object.metadata, managedFields: undefined } }),
      );
      writeFileSync(this.file(`${cluster}-objects.yaml`), objects.join("---\n"));
      const events = await this.events(client).catch(messageOf);
      if (cluster === "workload" && Array.isArray(events)) warnings = launchWarningsIn(events);
      writeFileSync(
        this.file(`${cluster}-events.txt`),
        Array.isArray(events) ? events.map(eventLine).join("") : events,
      );
    }
    return {
      evidence: relative(this.folder.root, this.path),
      ...(warnings.length > 0 && { events: warnings }),
    };
  }

  private async events(client: Client): Promise<Event[]> {
    // An event's time is rounded down to the second.
    const since = this.start - 1000;
    return (await client.list<Event>(kinds.event))
      .filter((event) => timeOf(event) >= since)
      .sort((a, b) => timeOf(a) - timeOf(b));
  }
}

function timeOf({ lastTimestamp, eventTime }: Event): number {
  return new Date(lastTimestamp ?? eventTime ?? 0).getTime();
}

function eventLine(event: Event): string {
  const { type, reason, involvedObject, message } = event;
  const about = `${involvedObject.kind}/${involvedObject.name}`;
  return `${new Date(timeOf(event)).toISOString()} ${type} ${reason} ${about}: ${message}\n`;
}

/** Karpenter's last word for each reason why it launched nothing. */
function launchWarningsIn(events: Event[]): string[] {
  const own = events.filter(
    ({ type, source, reason, involvedObject: { kind } }) =>
      type === "Warning" &&
      source?.component === "karpenter" &&
      ["NodeClaim", "NodePool", "Pod"].includes(kind) &&
      !reason.startsWith("Termination"),
  );
  return [
    ...new Map(
      own.map(({ reason, message }) => [reason, shorten(`${reason}: ${message}`)]),
    ).values(),
  ];
}
