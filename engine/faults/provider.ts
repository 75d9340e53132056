import { readFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { parse, stringify } from "yaml";
import type { Command } from "../../lib/host/daemons.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { decidingLine, LogTail } from "../../lib/host/logs.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import { waitFor } from "../../lib/wait.ts";
import { kinds, type Resource } from "../cluster/objects.ts";
import type { Controllers } from "../observe/controllers.ts";
import type { FaultContext, Note } from "./context.ts";
import { firstLeader, ProviderProcess } from "./provider-process.ts";
import { ApiProxy } from "./proxy.ts";
import { type Match, RequestFaults, type Rule } from "./requests.ts";
import type { UndoList } from "./undo.ts";

interface Kubeconfig {
  clusters: [{ cluster: { server: string; "certificate-authority-data": string } }];
  users: [{ user: Record<"client-certificate" | "client-key", string> }];
}

const leaseName = "karpenter-leader-election";

/**
 * Faults of the provider's process and of its connections. Where the rig cannot restart the provider,
 * each skips the test. The stack's own provider runs again after the test.
 */
export class ProviderFaults {
  private readonly process: ProviderProcess;
  private command?: Command;
  private requests?: Promise<RequestFaults>;
  private readonly proxies: ApiProxy[] = [];

  constructor(
    private readonly context: FaultContext,
    private readonly undo: UndoList,
    private readonly note: Note,
    private readonly controllers: Controllers,
  ) {
    this.process = new ProviderProcess(context.stack);
  }

  /** Whether the rig runs it as a process, which these faults need. */
  get isInReach(): boolean {
    return !this.process.whyOutOfReach();
  }

  /** Makes it forget the launches that it has under way, where the rig can restart it. */
  restartAfterTest(): void {
    if (this.isInReach) this.takeOver();
  }

  /** Ends it with SIGKILL. That is no crash. */
  async kill(): Promise<void> {
    await this.end();
    this.note(providerComponent, "killed", { killed: true });
  }

  /** Starts it, after killing it if it runs, and waits until it is ready. */
  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  /** Restarts it behind a proxy to each API server, and returns the faults for its requests. */
  intercept(): Promise<RequestFaults> {
    this.takeOver();
    return (this.requests ??= this.startBehindProxies());
  }

  /** Kills it once the API server has taken the first such write, before it hears the reply, and starts it again. */
  async restartAfter(match: Match): Promise<Rule> {
    return (await this.intercept()).afterSuccess(match, () => this.restart());
  }

  /** Runs two replicas with leader election on. The function that it returns stops the leader, and waits for the other to lead. */
  async runTwoReplicas(): Promise<() => Promise<void>> {
    const { world, folder, signal } = this.context;
    const single = this.takeOver();
    const namespace = single.env.SYSTEM_NAMESPACE;
    const election = [
      "--disable-leader-election=false",
      `--leader-election-name=${leaseName}`,
      `--leader-election-namespace=${namespace}`,
    ];
    type Lease = Resource & { spec: { holderIdentity?: string } };
    const holder = async (): Promise<string | undefined> =>
      (await world.workload.get<Lease>(kinds.lease, leaseName, namespace))?.spec.holderIdentity;
    const leads = (name: string, before: string | undefined): Promise<void> => {
      const isNew = async (): Promise<true | string> =>
        ![before, "", undefined].includes(await holder()) ||
        `the Lease has no new holder. Its log says: ${decidingLine(new LogTail(folder.log(name), 2 ** 14).newLines())}`;
      return waitFor(`${name} to take the Lease ${leaseName}`, isNew, { seconds: 40, signal });
    };

    await this.end();
    await world.workload.delete(kinds.lease, { metadata: { name: leaseName, namespace } });
    const ports = [
      `--health-probe-port=${await getPort({ host: "127.0.0.1" })}`,
      `--metrics-port=${await getPort({ host: "127.0.0.1" })}`,
    ];
    const first = { ...single, args: [...single.args, ...election, ...ports] };
    await this.process.start(firstLeader, first, signal);
    await leads(firstLeader, undefined);
    this.command = { ...single, args: [...single.args, ...election] };
    await this.start();
    return async () => {
      const before = await holder();
      this.note(providerComponent, "leader stopped");
      await this.process.stop(firstLeader);
      await leads(providerComponent, before);
    };
  }

  private async end(): Promise<void> {
    this.takeOver();
    this.controllers.ignoreExit();
    await this.process.kill();
  }

  private async start(): Promise<void> {
    await this.process.start(providerComponent, this.takeOver(), this.context.signal);
    this.controllers.watchAgain();
  }

  /** From the first call on, the test decides how the provider runs. */
  private takeOver(): Command {
    if (this.command) return this.command;
    const reason = this.process.whyOutOfReach();
    if (reason) this.context.skip(reason);
    this.undo.add(async () => {
      try {
        this.controllers.ignoreExit();
      } finally {
        await this.process.restore().finally(() => this.proxies.forEach((proxy) => proxy.close()));
      }
      this.controllers.watchAgain();
    });
    return (this.command = this.process.displace());
  }

  private async startBehindProxies(): Promise<RequestFaults> {
    const { folder, stack, abort } = this.context;
    const requests = new RequestFaults(
      this.undo,
      (what) => this.note(providerComponent, what),
      abort,
    );
    const proxied = new Map<string, string>();
    const names = {
      workload: providerComponent,
      ...(!stack.settings.singleCluster && { management: `${providerComponent}-management` }),
    };
    for (const [cluster, name] of Object.entries(names)) {
      const kubeconfig = parse(readFileSync(folder.kubeconfig(name), "utf8")) as Kubeconfig;
      const [[{ cluster: endpoint }], [{ user }]] = [kubeconfig.clusters, kubeconfig.users];
      const ca = atob(endpoint["certificate-authority-data"]);
      const serving = (file: string): Buffer =>
        readFileSync(join(folder.keyPair(`${cluster}-serving`), file));
      const proxy = new ApiProxy({
        server: new URL(endpoint.server),
        serving: { ca, cert: serving("tls.crt"), key: serving("tls.key") },
        client: {
          ca,
          cert: readFileSync(user["client-certificate"]),
          key: readFileSync(user["client-key"]),
        },
        intercept: requests.intercept,
        beforeEvent: requests.beforeEvent,
      });
      this.proxies.push(proxy);
      endpoint.server = await proxy.listen();
      writePrivate(folder.kubeconfig(`${name}-proxied`), stringify(kubeconfig));
      proxied.set(folder.kubeconfig(name), folder.kubeconfig(`${name}-proxied`));
    }
    const rerouted = (text: string): string =>
      [...proxied].reduce((result, [direct, other]) => result.replace(direct, () => other), text);
    const { args, env, ...rest } = this.takeOver();
    const KUBECONFIG = rerouted(env.KUBECONFIG ?? "");
    this.command = { ...rest, args: args.map(rerouted), env: { ...env, KUBECONFIG } };
    await this.end();
    await this.start();
    return requests;
  }
}
