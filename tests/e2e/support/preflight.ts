import { messageOf, RigError } from "../../../lib/errors.ts";
import { decidingLine, LogTail } from "../../../lib/host/logs.ts";
import { readManifests } from "../../../lib/kubernetes/manifests.ts";
import { providerComponent, type Subject } from "../../../lib/stack/description.ts";
import { suiteCrds } from "../../../lib/toolchain/suite.ts";
import { type Condition, TimeoutError, waitFor } from "../../../lib/wait.ts";
import { refuseLeftovers } from "./cleanup.ts";
import { Fatal } from "./controllers.ts";
import { nodeClassKind, suiteNodeClass, testLabel } from "./defaults.ts";
import { hasCondition, kinds, type Node } from "./objects.ts";
import type { Scene } from "./scene.ts";
import type { World } from "./world.ts";

const signOfLifeSeconds = 25;
const checked = new WeakSet<World>();

/** Finds in seconds what would cost each spec a quarter of an hour. It mends nothing. */
export async function checkSuiteCanRun(scene: Scene, subject: Subject): Promise<void> {
  if (checked.has(scene.world)) return;
  try {
    await checkKindsAreServed(scene, subject);
    await refuseLeftovers(scene);
    await checkNothingIsInTheWay(scene.world);
  } catch (error) {
    throw new Fatal(messageOf(error), "stack");
  }
  await checkNodeClassGetsReady(scene);
  checked.add(scene.world);
}

async function checkKindsAreServed({ world, stack }: Scene, subject: Subject): Promise<void> {
  const folder = await suiteCrds(stack.settings, subject);
  const cores = readManifests(folder).map(({ spec }) => {
    const { group, names, versions } = spec as {
      group: string;
      names: { kind: string };
      versions: { name: string; storage: boolean }[];
    };
    const apiVersion = `${group}/${versions.find(({ storage }) => storage)?.name}`;
    return { apiVersion, kind: names.kind, remedy: `Install its CRD, from ${folder}.` };
  });
  const needed = [
    ...cores,
    { ...nodeClassKind(stack.settings), remedy: "Install the provider's CRDs." },
    { ...kinds.admissionPolicy, remedy: "Use Kubernetes 1.30 or later." },
  ];
  const problems = [];
  for (const { remedy, ...kind } of needed) {
    if (await world.workload.serves(kind)) continue;
    problems.push(
      `The suite cleans up ${kind.kind} (${kind.apiVersion}), which is not served. ${remedy}`,
    );
  }
  if (problems.length > 0) throw new RigError(problems.join("\n"));
}

async function checkNothingIsInTheWay({ workload, pods }: World): Promise<void> {
  const nodes = await workload.list<Node>(kinds.node);
  const open = nodes.find(({ spec }) => !spec?.taints?.length && !spec?.unschedulable);
  if (open) {
    const { name } = open.metadata;
    throw new RigError(
      `Node ${name} has no taint, so the suite's pods would run there. Run \`kubectl taint node ${name} CriticalAddonsOnly=true:NoSchedule\`.`,
    );
  }
  const [pod] = pods.list();
  if (pod) {
    throw new RigError(
      `The suite needs the default namespace to itself, and it has the pod ${pod.metadata.name}. Delete that.`,
    );
  }
}

async function checkNodeClassGetsReady(scene: Scene): Promise<void> {
  const { workload } = scene.world;
  const template = suiteNodeClass(scene.stack.settings);
  const metadata = { name: "rig-preflight", labels: { [testLabel]: "unspecified" } };
  const probe = { ...template, metadata };
  const log = providerLog(scene);
  await workload.create(probe).catch((error: unknown) => {
    throw new Fatal(`The NodeClass was refused. Correct it: ${messageOf(error)}`, "stack");
  });
  const isReady = async (): Promise<true | string> => {
    const seen = await workload.get<Node>(probe, metadata.name);
    return (
      (seen && hasCondition(seen, "Ready")) || `its status is ${JSON.stringify(seen?.status ?? {})}`
    );
  };
  try {
    await expectSignOfLife(
      `the provider to mark a ${probe.kind} Ready`,
      isReady,
      log,
      scene.signal,
    );
  } finally {
    await workload.delete(probe, probe);
  }
  const isGone = async (): Promise<true | string> =>
    !(await workload.get(probe, metadata.name)) || "it is still there";
  await expectSignOfLife(`that ${probe.kind} to go`, isGone, log, scene.signal);
}

/** The provider's log from now on, if the rig started the provider. */
export function providerLog({ stack, folder }: Scene): LogTail | undefined {
  const isOurs = stack.components.includes(providerComponent);
  return isOurs ? new LogTail(folder.log(providerComponent)) : undefined;
}

/** A provider that cannot get this far would only time out in every test that follows. */
export async function expectSignOfLife(
  what: string,
  condition: Condition,
  log: LogTail | undefined,
  signal: AbortSignal,
): Promise<void> {
  await waitFor(what, condition, { seconds: signOfLifeSeconds, signal }).catch((error: unknown) => {
    if (!(error instanceof TimeoutError)) throw error;
    const hint = log
      ? `The provider's log says: ${decidingLine(log.newLines())}`
      : "Start the provider, or read its log.";
    throw new Fatal(`${error.message}. ${hint}`, providerComponent);
  });
}
