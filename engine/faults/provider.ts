import { RigError } from "../../lib/errors.ts";
import { decidingLine, LogTail } from "../../lib/host/logs.ts";
import type { ProviderSlot } from "../../lib/slots/provider.ts";
import { providerComponent, runsProvider } from "../../lib/stack/description.ts";
import { firstLeader } from "../../lib/stack/stand-ins.ts";
import { StartFailed } from "../../lib/stack/start-daemon.ts";
import { waitFor } from "../../lib/wait.ts";
import { kinds, type Resource } from "../cluster/objects.ts";
import type { Controllers } from "../observe/controllers.ts";
import type { FaultContext, Note } from "./context.ts";
import { ProviderControl } from "./provider-control.ts";
import { ApiProxy } from "./proxy.ts";
import { type Match, RequestFaults, type Rule } from "./requests.ts";
import type { ClusterName, Detour, Variation } from "./runtimes/provider-runtime.ts";
import type { UndoList } from "./undo.ts";

const leaseName = "karpenter-leader-election";

/**
 * Faults of the provider's process and of its connections. Where the rig does not run the provider,
 * each skips the test. The stack's own provider runs again after the test.
 */
export class ProviderFaults {
  private readonly control: ProviderControl;
  /** Set once the test has taken the provider over. */
  private variation?: Variation;
  private requests?: Promise<RequestFaults>;
  private readonly closing = new AbortController();

  constructor(
    private readonly context: FaultContext,
    private readonly undo: UndoList,
    private readonly note: Note,
    private readonly controllers: Controllers,
  ) {
    this.control = new ProviderControl(context.stack);
  }

  /** Whether the rig runs it, which these faults need. */
  get isInReach(): boolean {
    return runsProvider(this.context.stack);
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

  /**
   * Installs another provider as an upgrade would: its CRDs and RBAC, and then its program. With no
   * `earlier`, that is the provider under test.
   */
  async replaceWith(earlier: ProviderSlot | undefined): Promise<void> {
    const variation = this.takeOver();
    const { manifests, runtime } = this.control;
    const { name } = earlier?.subject ?? this.context.stack.subject ?? {};
    try {
      await (earlier ? manifests.replaceWith(earlier) : manifests.upgradeCrds());
      this.controllers.ignoreExit();
      await runtime.stop(providerComponent);
    } finally {
      // All that follows is the next provider's, a refusal of its CRDs too.
      this.note(providerComponent, `replaced by ${name}`, {
        replacedBy: earlier ? "earlier" : "own",
      });
    }
    if (!earlier) await manifests.restore();
    variation.replacement = earlier;
    await this.start().catch((error: unknown) => {
      if (!earlier || !(error instanceof StartFailed)) throw error;
      throw new RigError(
        `The earlier provider, ${name}, did not start. ${error.message}`,
        error.fault,
      );
    });
  }

  /** Runs two replicas with leader election on. The function that it returns stops the leader, and waits for the other to lead. */
  async runTwoReplicas(): Promise<() => Promise<void>> {
    const { world, folder, signal } = this.context;
    const variation = this.takeOver();
    const { runtime } = this.control;
    const namespace = runtime.namespace();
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
    variation.args = election;
    await runtime.start(firstLeader, variation, signal);
    await leads(firstLeader, undefined);
    await this.start();
    return async () => {
      const before = await holder();
      this.note(providerComponent, "leader stopped");
      await runtime.stop(firstLeader);
      await leads(providerComponent, before);
    };
  }

  private async end(): Promise<void> {
    this.takeOver();
    this.controllers.ignoreExit();
    await this.control.runtime.kill(providerComponent);
  }

  private async start(): Promise<void> {
    await this.control.runtime.start(providerComponent, this.takeOver(), this.context.signal);
    this.controllers.watchAgain();
  }

  /** From the first call on, the test decides how the provider runs. */
  private takeOver(): Variation {
    if (this.variation) return this.variation;
    if (!this.isInReach) this.context.skip("It needs a provider that the rig starts.");
    this.undo.add(async () => {
      try {
        this.controllers.ignoreExit();
      } finally {
        await this.control.restore().finally(() => this.closing.abort());
      }
      this.controllers.watchAgain();
    });
    this.control.displace();
    return (this.variation = {});
  }

  private async startBehindProxies(): Promise<RequestFaults> {
    const { stack, abort } = this.context;
    const { runtime } = this.control;
    const requests = new RequestFaults(
      this.undo,
      (what, facts) => this.note(providerComponent, what, facts),
      abort,
    );
    const detourFor = async (cluster: ClusterName): Promise<Detour> => {
      const { intercept, beforeEvent } = requests;
      const proxy = new ApiProxy({ ...(await runtime.apiServer(cluster)), intercept, beforeEvent });
      this.closing.signal.addEventListener("abort", () => proxy.close());
      return runtime.detourTo(new URL(await proxy.listen()), cluster, this.closing.signal);
    };
    const detours = [await detourFor("workload")];
    if (!stack.settings.singleCluster) detours.push(await detourFor("management"));
    this.takeOver().detours = detours;
    await this.end();
    await this.start();
    return requests;
  }
}
