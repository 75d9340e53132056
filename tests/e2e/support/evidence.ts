import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { stringify } from "yaml";
import { messageOf } from "../../../lib/errors.ts";
import { sha256 } from "../../../lib/hash.ts";
import { LogTail } from "../../../lib/host/logs.ts";
import type { Observations, Stall } from "../../../lib/results.ts";
import type { Client } from "./client.ts";
import { type Event, kinds, type Resource } from "./objects.ts";
import { plan } from "./run.ts";
import type { Site } from "./site.ts";
import { stallsIn } from "./stalls.ts";

interface Snapshot {
  objects: Record<"workload" | "management", Resource[]>;
  stalls: Stall[];
}

/** What someone else needs to triage a failure. It holds no Secret and no NodeClass. */
export class Evidence {
  readonly path: string;
  private readonly start = Date.now();
  private readonly logs: Map<string, LogTail>;
  private snapshot?: Snapshot;
  private hasFailed = false;

  constructor(
    private readonly site: Site,
    test: string,
    round: number | undefined,
  ) {
    const name = [test.replace(/\W+/g, "-").slice(0, 100), sha256(test).slice(0, 6), round];
    this.path = join(plan.reportRoot, plan.evidence, name.filter(Boolean).join("-"));
    const { stack, folder } = site;
    this.logs = new Map(stack.components.map((each) => [each, new LogTail(folder.log(each))]));
  }

  /** The path of a file in this test's folder. */
  file(name: string): string {
    mkdirSync(this.path, { recursive: true });
    return join(this.path, name);
  }

  /** Takes the objects from the watches, as they are before any clean-up. */
  captureOnce(): void {
    const { world } = this.site;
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
      stalls: stallsIn(world),
    };
  }

  /** The moment of the first failure tells more than that of an earlier violation. */
  captureFailure(): void {
    if (!this.hasFailed) this.snapshot = undefined;
    this.hasFailed = true;
    this.captureOnce();
  }

  /** Writes what was captured, with this test's part of each log. */
  async save(): Promise<Pick<Observations, "evidence" | "stalls">> {
    if (!this.snapshot) return {};
    for (const [component, log] of this.logs) {
      const lines = log.newLines();
      if (lines.length > 0) writeFileSync(this.file(`${component}.log`), `${lines.join("\n")}\n`);
    }
    for (const cluster of ["workload", "management"] as const) {
      const client = this.site.world[cluster];
      if (!client) continue;
      const objects = this.snapshot.objects[cluster].map((object) =>
        stringify({ ...object, metadata: { ...object.metadata, managedFields: undefined } }),
      );
      writeFileSync(this.file(`${cluster}-objects.yaml`), objects.join("---\n"));
      writeFileSync(this.file(`${cluster}-events.txt`), await this.events(client).catch(messageOf));
    }
    return { evidence: relative(plan.reportRoot, this.path), stalls: this.snapshot.stalls };
  }

  private async events(client: Client): Promise<string> {
    // Their times are whole seconds.
    const since = this.start - 1000;
    return (await client.list<Event>(kinds.event))
      .map((event) => ({ ...event, time: new Date(event.lastTimestamp ?? event.eventTime ?? 0) }))
      .filter(({ time }) => time.getTime() >= since)
      .map(
        ({ time, type, reason, involvedObject: { kind, name }, message }) =>
          `${time.toISOString()} ${type} ${reason} ${kind}/${name}: ${message}\n`,
      )
      .sort()
      .join("");
  }
}
