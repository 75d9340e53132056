import { CheckFailed } from "../../lib/errors.ts";
import { oneOf, type Requirement } from "../../lib/kubernetes/selectors.ts";
import { instanceType } from "../../lib/settings/shape.ts";
import { waitFor } from "../../lib/wait.ts";
import { hasCondition, kinds, type Machine, type NodeClaim, owned } from "../cluster/objects.ts";
import { count, describeCounts } from "../cluster/world.ts";
import { stallsIn } from "../observe/stalls.ts";
import { causedBy } from "../record/causes.ts";
import { nodeClass, nodeClassRef, requirementsWith } from "./builders.ts";
import type { TestContext } from "./context.ts";
import { plainShape } from "./shapes.ts";
import { expectSignOfLife, providerLog } from "./sign-of-life.ts";

/** Creates a NodeClaim with no NodePool, for any shape, and waits until it is Initialized. */
export async function launchStandalone(context: TestContext, name: string): Promise<void> {
  const { world, selection, signal } = context;
  await world.workload.create(nodeClass(name, selection.defaults));
  await new Claims(context, name).create(name, []);
  for (const step of ["Launched", "Registered", "Initialized"]) {
    const isDone = (): true | string =>
      world.nodeClaims.list().some((claim) => hasCondition(claim, step)) ||
      stallsIn(world)
        .map((stall) => `${stall.name} is at the step "${stall.step}": ${stall.detail}`)
        .join(". ") ||
      "no NodeClaim";
    // So that a stall at any of the three steps is named within two minutes.
    await waitFor(`the NodeClaim to be ${step}`, isDone, { seconds: 38, signal });
  }
}

/** NodeClaims with no NodePool, which share one NodeClass. */
export class Claims {
  /** Those that it has created, and not deleted. */
  private readonly wanted = new Set<string>();

  constructor(
    private readonly context: TestContext,
    private readonly className: string,
  ) {}

  /** Creates their NodeClass, and waits until it is Ready. */
  static async of(context: TestContext, spec?: object): Promise<Claims> {
    const { workload } = context.world;
    const name = "claims";
    const log = providerLog(context);
    await workload.create({
      ...nodeClass(name, context.selection.defaults),
      ...(spec && { spec }),
    });
    const isReady = async (): Promise<true | string> => {
      const seen = await workload.get(context.nodeClassKind, name);
      return (seen && hasCondition(seen, "Ready")) || "it is not Ready";
    };
    await expectSignOfLife(
      "the NodeClass to be Ready",
      isReady,
      log,
      context.signal,
      "nodeclass-not-ready",
    );
    return new Claims(context, name);
  }

  async create(
    name: string,
    given: Requirement[] = [oneOf(instanceType, plainShape(this.context).name)],
    requests?: Record<string, string>,
  ): Promise<void> {
    const { nodeClassKind, selection } = this.context;
    const requirements = requirementsWith(given, selection.defaults);
    const spec = {
      nodeClassRef: nodeClassRef(this.className, nodeClassKind),
      requirements,
      resources: requests && { requests },
    };
    await this.context.world.workload.create(
      owned({ ...kinds.nodeClaim, metadata: { name }, spec }),
    );
    this.wanted.add(name);
  }

  async launch(...[name, ...rest]: Parameters<Claims["create"]>): Promise<NodeClaim> {
    await this.create(name, ...rest);
    return this.initialized(name);
  }

  /** Waits for one that was created while Cluster API was paused, when a provider may refuse it. */
  async launchAgainIfRefused(name: string): Promise<NodeClaim> {
    return (await this.exists(name)) ? this.initialized(name) : this.launch(name);
  }

  /** Ends at once if an invariant breaks meanwhile, or the provider refuses the NodeClaim. */
  async initialized(name: string, seconds = 45): Promise<NodeClaim> {
    const { world, invariants, signal } = this.context;
    const isUp = async (): Promise<true | string> => {
      invariants.throwIfBroken();
      const claim = this.get(name);
      if (!claim && this.wanted.has(name) && !(await this.exists(name)))
        throw causedBy(
          "launch-refused",
          new CheckFailed(`NodeClaim ${name} was deleted before it was Initialized.`),
        );
      if (!claim) return "it does not exist";
      const stall = stallsIn(world).find((each) => each.name === `NodeClaim ${name}`);
      return hasCondition(claim, "Initialized") || (stall?.detail ?? describeCounts(count(world)));
    };
    await waitFor(`NodeClaim ${name} to be Initialized`, isUp, { seconds, signal });
    return this.get(name) as NodeClaim;
  }

  get(name: string): NodeClaim | undefined {
    return this.context.world.nodeClaims.list().find(({ metadata }) => metadata.name === name);
  }

  /** Asks the API server, as the watch may not have shown the NodeClaim yet. */
  async exists(name: string): Promise<boolean> {
    return Boolean(await this.context.world.workload.get(kinds.nodeClaim, name));
  }

  /** The Machine that has its provider ID. */
  machineOf(name: string): Machine {
    const id = this.get(name)?.status?.providerID;
    const machine = this.context.world.machines.list().find(({ spec }) => spec.providerID === id);
    if (id && machine) return machine;
    throw new CheckFailed(`NodeClaim ${name} has the provider ID ${id}, and no Machine has that.`);
  }

  delete(name: string): Promise<void> {
    this.wanted.delete(name);
    return this.context.world.workload.delete(kinds.nodeClaim, { metadata: { name } });
  }
}
