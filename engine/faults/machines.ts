import { CheckFailed, messageOf, RigError } from "../../lib/errors.ts";
import { hasBuiltInKubemark } from "../../lib/settings/index.ts";
import { deploymentNameOf, type Shape } from "../../lib/settings/shape.ts";
import { type Condition, waitFor } from "../../lib/wait.ts";
import type { Client } from "../cluster/client.ts";
import { hasCondition, kinds, type Node, owned, type Resource } from "../cluster/objects.ts";
import type { FaultContext, Note } from "./context.ts";
import {
  holds,
  isHeld,
  isIn,
  releaseHold,
  setDeploymentPaused,
  setHold,
  setPaused,
} from "./marks.ts";
import type { Release, UndoList } from "./undo.ts";

const refusal = "The test keeps Nodes from registering.";

/** Faults of Cluster API and of the machines below it. Each is in force once its call returns. */
export class MachineFaults {
  constructor(
    private readonly context: FaultContext,
    private readonly undo: UndoList,
    private readonly note: Note,
  ) {}

  /** Nothing acts on `replicas`, and no Machine comes or goes. */
  async pauseClusterApi(): Promise<Release> {
    const { management } = this;
    const { machineDeployments, machineSets, machines } = this.context.world;
    const release = this.undo.add(() => {
      this.note("Cluster API", "resumed");
      return setPaused(management, false);
    });
    await setPaused(management, true);
    await this.inForce("Cluster API to pause", () =>
      all(
        [machineDeployments, machineSets, machines].flatMap((kind): readonly Resource[] =>
          kind.list(),
        ),
        (each) => hasCondition(each, "Paused"),
      ),
    );
    this.note("Cluster API", "paused");
    return release;
  }

  /** Pauses one shape's MachineDeployment, as a user does who works on it. */
  async pause(shape: Shape): Promise<Release> {
    const { management } = this;
    const name = this.nameOf(shape);
    const release = this.undo.add(() => {
      this.note(`MachineDeployment/${name}`, "resumed");
      return setDeploymentPaused(management, false, name);
    });
    await setDeploymentPaused(management, true, name);
    await this.inForce(`${name} to pause`, () =>
      all(
        this.context.world.machineDeployments.list().filter((each) => isIn(name, each)),
        (each) => hasCondition(each, "Paused"),
      ),
    );
    this.note(`MachineDeployment/${name}`, "paused");
    return release;
  }

  /** Machines, of one shape or of all, get no provider ID and no kubelet. It pauses those that exist too. */
  holdLaunches(shape?: Shape): Promise<Release> {
    return this.hold("launches held", holds.launch, shape);
  }

  /** New Machines, of one shape or of all, report that there is no capacity for them, and never come up. */
  failLaunches(shape?: Shape): Promise<Release> {
    const { stack, skip } = this.context;
    if (!hasBuiltInKubemark(stack.settings)) skip("It needs the built-in Kubemark controller.");
    return this.hold("launches fail", holds.failure, shape);
  }

  /** A deleted Machine, of one shape or of any, stays with its kubelet. */
  holdDeletions(shape?: Shape): Promise<Release> {
    return this.hold("deletions held", holds.deletion, shape);
  }

  /** Machines come up, but the API server refuses their Nodes. */
  async blockRegistration(): Promise<Release> {
    const { workload } = this.context.world;
    const metadata = { name: "rig-block-registration" };
    const rule = {
      apiGroups: [""],
      apiVersions: ["v1"],
      resources: ["nodes"],
      operations: ["CREATE"],
    };
    const policy = {
      ...kinds.admissionPolicy,
      metadata,
      spec: {
        matchConstraints: { resourceRules: [rule] },
        validations: [{ expression: "false", message: refusal }],
      },
    };
    const binding = {
      ...kinds.admissionPolicyBinding,
      metadata,
      spec: { policyName: metadata.name, validationActions: ["Deny"] },
    };
    const release = this.undo.add(async () => {
      this.note("new Nodes", "taken again");
      for (const object of [binding, policy]) await workload.delete(object, object);
    });
    for (const object of [policy, binding]) await workload.create(owned(object));
    await this.inForce("the API server to refuse Nodes", () =>
      workload.create({ ...kinds.node, metadata }, { dryRun: true }).then(
        () => "it takes them",
        (error: unknown) => messageOf(error).includes(refusal) || messageOf(error),
      ),
    );
    this.note("new Nodes", "refused");
    return release;
  }

  /** Ends a Machine's kubelet for good. The Machine stays, and its Node stops reporting. */
  async fail(machine: Resource): Promise<void> {
    const { world, skip } = this.context;
    const kubelets = world.hollowCluster ?? skip("It needs the stack's own hollow kubelets.");
    const pod = world.kubelets
      .list()
      .find(({ metadata }) => metadata.name === machine.metadata.name);
    if (!pod) throw new RigError(`Machine ${machine.metadata.name} has no hollow pod to end.`);
    this.note(`Machine/${machine.metadata.name}`, "kubelet ended");
    await kubelets.delete(kinds.pod, pod);
  }

  /** Does as a cloud controller manager does, and deletes each Node whose machine has gone. */
  removeNodesOfGoneMachines(): Release {
    const { world, signal } = this.context;
    const stop = new AbortController();
    const until = AbortSignal.any([signal, stop.signal]);
    const gone = new Set<string>();
    const deletions: Promise<unknown>[] = [];
    const check = (node: Node): void => {
      if (node.metadata.deletionTimestamp || !gone.has(node.metadata.name)) return;
      deletions.push(world.workload.delete(kinds.node, node).catch((error: unknown) => error));
    };
    // A machine is its hollow pod, which has its name.
    world.kubelets.onChange(({ metadata }, isGone) => {
      if (isGone) gone.add(metadata.name);
      world.nodes.list().forEach(check);
    }, until);
    world.nodes.onChange((node, isGone) => void (isGone || check(node)), until);
    return this.undo.add(async () => {
      stop.abort();
      const failure = (await Promise.all(deletions)).find(Boolean);
      if (failure) throw new RigError(`Could not delete a Node: ${messageOf(failure)}`);
    });
  }

  /** For when no hold is in force. From a stale cache, Cluster API can put one back on a Machine that is about to go. */
  async releaseStragglers(): Promise<void> {
    const machines = this.context.world.machines.list();
    for (const hold of Object.values(holds))
      if (machines.some(({ metadata }) => metadata.deletionTimestamp && isHeld(metadata, hold)))
        await releaseHold(this.management, hold);
  }

  private async hold(what: string, hold: string, shape?: Shape): Promise<Release> {
    const { management } = this;
    const { world } = this.context;
    const scope = this.nameOf(shape);
    const subject = scope ? `Machines of ${scope}` : "Machines";
    const release = this.undo.add(() => {
      this.note(subject, `no longer: ${what}`);
      return releaseHold(management, hold, scope);
    });
    await setHold(management, hold, scope);
    await this.inForce(`every Machine to have ${hold}`, () =>
      all(
        world.machines.list().filter((machine) => isIn(scope, machine)),
        // Cluster API no longer updates one that was made and deleted meanwhile.
        ({ metadata }) => isHeld(metadata, hold) || Boolean(metadata.deletionTimestamp),
      ),
    );
    this.note(subject, what);
    return release;
  }

  private nameOf(shape: Shape | undefined): string | undefined {
    const { stack, skip } = this.context;
    const { clusterClass, shapes } = stack.settings;
    if (clusterClass && (!shape || shapes.some(({ name }) => name === shape.name)))
      skip("A ClusterClass would undo the hold on its Machines.");
    return shape && deploymentNameOf(shape);
  }

  private get management(): Client {
    const { world, stack, skip } = this.context;
    if (stack.isExistingCluster || !world.management)
      return skip("It would disturb the machines of a cluster of your own.");
    return world.management;
  }

  /** A fault that does not take hold is no failure of the provider's. */
  private async inForce(what: string, condition: Condition): Promise<void> {
    await waitFor(what, condition, { seconds: 60, signal: this.context.signal }).catch(
      (error: unknown) => {
        throw error instanceof CheckFailed ? new RigError(error.message) : error;
      },
    );
  }
}

function all<T extends Resource>(
  objects: readonly T[],
  holds: (object: T) => boolean,
): true | string {
  const other = objects.find((each) => !holds(each));
  return !other || `not yet ${other.kind ?? "so for"} ${other.metadata.name}`;
}
