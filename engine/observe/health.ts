import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { messageOf, RigError } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { probe } from "../../lib/host/health.ts";
import { isStopped } from "../../lib/host/process-table.ts";
import { startPressureGauge } from "../../lib/host/usage.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import type { StackConnection } from "../cluster/connection.ts";
import type { Outage } from "../record/record.ts";
import { PlatformClock } from "./platform-clock.ts";

interface Probe {
  name: string;
  ask: () => Promise<true | string>;
  askedAt: number;
  isPending?: boolean;
  complaint?: string;
}

const probeEveryMs = 2000;
/** A stall that lasts this long will not end by itself. */
const longestStallSeconds = 180;

/** Watches, during one test, whether everything but the provider answers. */
export class Health {
  readonly cpuPressure = startPressureGauge();
  private readonly clock: PlatformClock;
  private readonly probes: Probe[] = [];
  private readonly pids = new Map<string, number>();

  /** With `mayBlock`, the test's own code may keep this process busy. */
  constructor(
    private readonly connection: Pick<StackConnection, "stack" | "folder" | "world">,
    until: AbortSignal,
    mayBlock: boolean,
  ) {
    const { stack, folder, world } = connection;
    const daemons = new Daemons(folder);
    this.clock = new PlatformClock(mayBlock);
    until.addEventListener("abort", () => this.clock.stalledOn([]));
    const add = (name: string, ask: Probe["ask"]): number =>
      this.probes.push({ name, ask, askedAt: 0 });
    for (const name of stack.components.filter((each) => each !== providerComponent)) {
      const [pid, ready] = [daemons.running(name)?.pid, daemons.declared(name)?.ready];
      if (pid) this.pids.set(name, pid);
      if (!ready || !("url" in ready)) continue;
      const agent = new (ready.authority ? HttpsAgent : HttpAgent)({ keepAlive: true });
      until.addEventListener("abort", () => agent.destroy());
      add(name, () => probe(ready, agent));
    }
    for (const cluster of ["management", "workload"] as const) {
      const client = world[cluster];
      if (client && !this.probes.some(({ name }) => name.endsWith("-apiserver")))
        add(`the ${cluster} cluster`, () => client.ping().then(() => true, messageOf));
    }
  }

  /** Milliseconds, without those in which the platform was stalled. */
  now(): number {
    return this.clock.now();
  }

  isStalled(): boolean {
    return this.clock.stalledSeconds() > 0;
  }

  outages(): Outage[] {
    return this.clock.outages();
  }

  /** Takes a reading, and throws if a stall has lasted too long. */
  look(): void {
    const stalls = [...this.stoppedDaemons(), ...this.silentDaemons(), ...this.brokenWatches()];
    this.clock.stalledOn(stalls.map(([name]) => name));
    if (this.clock.stalledSeconds() < longestStallSeconds) return;
    const details = stalls.map((stall) => stall.join(": ")).join("; ");
    throw new RigError(
      `The platform was stalled for ${longestStallSeconds} s. ${details}.`,
      "host",
    );
  }

  private stoppedDaemons(): [string, string][] {
    return [...this.pids]
      .filter(([, pid]) => isStopped(pid))
      .map(([name]) => [name, "its process is stopped"]);
  }

  private silentDaemons(): [string, string][] {
    return this.probes.flatMap((each): [string, string][] => {
      if (Date.now() - each.askedAt >= probeEveryMs) {
        if (each.isPending) each.complaint ??= "it does not answer";
        else this.ask(each);
      }
      return each.complaint ? [[each.name, each.complaint]] : [];
    });
  }

  private ask(each: Probe): void {
    Object.assign(each, { askedAt: Date.now(), isPending: true });
    void each
      .ask()
      .then((answer) =>
        Object.assign(each, { isPending: false, complaint: answer === true ? undefined : answer }),
      );
  }

  private brokenWatches(): [string, string][] {
    const { management, workload, hollowCluster } = this.connection.world;
    return [management, workload, hollowCluster]
      .flatMap((client) => client?.brokenWatches() ?? [])
      .map(({ kind, message }) => [`the rig's watch of ${kind}s`, message]);
  }
}
