import {
  type Conditioned,
  hasCondition,
  isRunning,
  type Machine,
  type NodeClaim,
  type Resource,
} from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";
import type { Stall } from "../record/record.ts";

type Seen = Pick<
  World,
  "nodeClaims" | "machines" | "kubelets" | "nodes" | "management" | "seesKubelets"
>;

/** For each launching node, the step that it has not passed. */
export function stallsIn(world: Seen): Stall[] {
  const isLive = ({ metadata }: Conditioned): boolean => !metadata.deletionTimestamp;
  const claims = world.nodeClaims.list().filter(isLive);
  const ofClaims = claims
    .filter((claim) => !hasCondition(claim, "Initialized"))
    .map((claim) => ({ name: `NodeClaim ${claim.metadata.name}`, ...stallOfClaim(world, claim) }));
  // A provider may bind a Machine to its claim only once the Machine is up.
  const claimed = new Set(claims.flatMap(({ status }) => status?.providerID ?? []));
  const ofMachines = world.machines
    .list()
    .filter((machine) => isLive(machine) && !claimed.has(machine.spec.providerID ?? ""))
    .flatMap((machine) => {
      const stall = stallOfMachine(world, machine);
      return stall ? { name: `Machine ${machine.metadata.name}`, ...stall } : [];
    });
  return [...ofClaims, ...ofMachines];
}

/** The pods that cannot be scheduled, and the objects whose deletion is held up. */
export function obstaclesIn({
  pods,
  nodeClaims,
  nodes,
  machines,
}: Seen & Pick<World, "pods">): Stall[] {
  const pending = pods.list().flatMap(({ metadata, spec, status }): Stall[] => {
    if (spec.nodeName || metadata.deletionTimestamp) return [];
    const detail = complaint({ metadata, status }, "PodScheduled");
    return [{ name: `Pod ${metadata.name}`, step: "scheduling", detail }];
  });
  const kinds = { Pod: pods, NodeClaim: nodeClaims, Node: nodes, Machine: machines };
  const held = Object.entries(kinds).flatMap(([kind, objects]) =>
    objects.list().flatMap(({ metadata: { name, deletionTimestamp, finalizers = [] } }): Stall[] =>
      deletionTimestamp && finalizers.length > 0
        ? [
            {
              name: `${kind} ${name}`,
              step: "deletion",
              detail: `held by ${finalizers.join(" and ")}`,
            },
          ]
        : [],
    ),
  );
  return [...pending, ...held];
}

/** Whether a Machine is stuck because its kubelet exits, or registered with another provider ID. */
export function hasBrokenKubelet(world: Seen): boolean {
  return world.machines.list().some((machine) => {
    const { metadata, spec } = machine;
    if (metadata.deletionTimestamp || !stallOfMachine(world, machine)) return false;
    const isOwn = (object: Resource): boolean => object.metadata.name === metadata.name;
    const kubelet = world.kubelets.list().find(isOwn);
    const { state, lastState } = kubelet?.status?.containerStatuses?.[0] ?? {};
    const registeredAs = world.nodes.list().find(isOwn)?.spec?.providerID;
    const hasWrongId = spec.providerID && registeredAs && registeredAs !== spec.providerID;
    return Boolean(state?.terminated ?? lastState?.terminated ?? hasWrongId);
  });
}

function stallOfClaim(world: Seen, claim: NodeClaim): Omit<Stall, "name"> {
  const id = claim.status?.providerID;
  if (!id) return { step: "NodeClaim", detail: complaint(claim, "Launched") };
  const machine = world.machines.list().find(({ spec }) => spec.providerID === id);
  if (!machine && world.management) {
    return { step: "Machine", detail: `no Machine has the provider ID ${id}` };
  }
  return (
    (machine && stallOfMachine(world, machine)) ??
    (hasCondition(claim, "Registered")
      ? { step: "initialisation", detail: complaint(claim, "Initialized") }
      : { step: "registration", detail: complaint(claim, "Registered") })
  );
}

function stallOfMachine(world: Seen, machine: Machine): Omit<Stall, "name"> | undefined {
  const id = machine.spec.providerID;
  if (id && world.nodes.list().some(({ spec }) => spec?.providerID === id)) return undefined;
  const { name } = machine.metadata;
  const kubelet = world.kubelets.list().find(({ metadata }) => metadata.name === name);
  const { state, lastState } = kubelet?.status?.containerStatuses?.[0] ?? {};
  // The phase stays Running through a crash loop.
  if (kubelet && (!isRunning(kubelet) || lastState?.terminated)) {
    const why = (state?.terminated ?? lastState?.terminated ?? state?.waiting)?.message;
    const detail = [`pod ${name} is not running`, why?.trim().split("\n").at(-1)]
      .filter(Boolean)
      .join(": ");
    return { step: "hollow kubelet", detail };
  }
  if (!id || (!kubelet && world.seesKubelets)) {
    return { step: "Machine", detail: complaint(machine, "InfrastructureReady") };
  }
  const namesake = world.nodes.list().find(({ metadata }) => metadata.name === name);
  const instead = namesake ? `; Node ${name} has ${namesake.spec?.providerID ?? "none"}` : "";
  return { step: "registration", detail: `no Node has the provider ID ${id}${instead}` };
}

function complaint({ status }: Conditioned, type: string): string {
  const condition = status?.conditions?.find((each) => each.type === type);
  if (!condition) return `it has no ${type} condition`;
  return [`${type} is ${condition.status}`, condition.message].filter(Boolean).join(": ");
}
