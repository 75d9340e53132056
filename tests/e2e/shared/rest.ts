import { causedBy, historyLines } from "../../../engine/built-in.ts";
import {
  allow,
  CheckFailed,
  Claims,
  holdFor,
  instanceType,
  isRunning,
  lonePods,
  Management,
  nodesUnder,
  setReplicas,
  type TestContext,
} from "../../../engine/testing.ts";

/** Checks that the provider leaves Cluster API's objects alone for this long. */
export async function writesNothing(context: TestContext, seconds: number): Promise<void> {
  const { signal, writes } = context;
  // A provider may note on a Machine that its node is up. One that never rests goes on after that.
  const since = new Date(Date.now() + 2000).toISOString();
  const late = (): ReturnType<typeof writes> =>
    writes().filter(
      ({ at, actor, kind }) => at > since && actor === "provider" && kind?.startsWith("Machine"),
    );
  if (!(await allow(() => late().length > 1, { seconds, signal, everyMs: 1000 }))) return;
  const lines = historyLines(late().slice(0, 3)).join("\n");
  throw causedBy(
    "wrote-at-rest",
    new CheckFailed(`With nothing to do, the provider wrote:\n${lines}`),
  );
}

/** For a test that changes no node. Returns the check that no NodeClaim has drifted since this call. */
export function watchForDrift({ world, signal }: TestContext): () => void {
  let drift: string | undefined;
  world.nodeClaims.onChange(({ metadata, status }) => {
    const found = status?.conditions?.find(({ type }) => type === "Drifted");
    if (found?.status === "True")
      drift ??= `NodeClaim ${metadata.name} has drifted, and nothing changed: ${found.reason}.`;
  }, signal);
  return () => {
    if (drift) throw causedBy("live-node-drifted", new CheckFailed(drift));
  };
}

/** Hands the provider a MachineDeployment that already runs a pod, which must stay for this long. */
export async function keepsWhatItDidNotLaunch(
  context: TestContext,
  seconds: number,
): Promise<void> {
  const { world, invariants, signal } = context;
  const management = new Management(context);
  const shape = await management.addShape({ name: "in-use" }, {}, { isMember: false });
  const { name } = shape;
  await setReplicas(world, name, 1);
  const spec = { tolerations: [{ operator: "Exists" }] };
  await world.workload.create(
    lonePods("resident", 1, { nodeSelector: { [instanceType]: name }, spec }),
  );
  await nodesUnder(context, 1);
  const [[machine], [pod]] = [world.machines.list(), world.pods.list()];
  if (machine) invariants.leftovers.exempt(machine);

  await management.setMember(shape, true);
  // A collector may be set off by a launch or a deletion.
  const claims = await Claims.of(context);
  await claims.launch("passing");
  await claims.delete("passing");

  const isUntouched = (): true | string =>
    (world.machines
      .list()
      .some(
        ({ metadata }) => metadata.uid === machine?.metadata.uid && !metadata.deletionTimestamp,
      ) &&
      world.pods
        .list()
        .some((each) => each.metadata.uid === pod?.metadata.uid && isRunning(each))) ||
    `Machine ${machine?.metadata.name} was removed under pod ${pod?.metadata.name}`;
  await holdFor("the Machine that was there before to stay", isUntouched, { seconds, signal });
}
