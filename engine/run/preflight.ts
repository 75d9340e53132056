import { CheckFailed, faultOf, messageOf, RigError } from "../../lib/errors.ts";
import { decidingLine, LogTail } from "../../lib/host/logs.ts";
import { readManifests } from "../../lib/kubernetes/manifests.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import { suiteCrds } from "../../lib/toolchain/suite.ts";
import { type Condition, TimeoutError, waitFor } from "../../lib/wait.ts";
import { refuseLeftovers } from "../observe/cleanup.ts";
import { FatalError } from "../observe/controllers.ts";
import { suiteNodeClass } from "../steps/builders.ts";
import { hasCondition, kinds, type Node, testLabel } from "../observe/objects.ts";
import type { TestContext } from "./test-context.ts";
import type { World } from "../observe/world.ts";

const signOfLifeSeconds = 25;
const checked = new WeakSet<World>();

/** Checks for what would make every spec wait 15 minutes and fail. It repairs nothing. */
export async function checkSuiteCanRun(context: TestContext): Promise<void> {
  if (checked.has(context.world)) return;
  try {
    await checkKindsAreServed(context);
    await refuseLeftovers(context);
    await checkNothingIsInTheWay(context.world);
  } catch (error) {
    throw new FatalError(messageOf(error), faultOf(error));
  }
  await checkNodeClassGetsReady(context);
  checked.add(context.world);
}

async function checkKindsAreServed({ world, stack, nodeClassKind }: TestContext): Promise<void> {
  if (!stack.subject) throw new RigError("The stack has no provider.");
  const folder = await suiteCrds(stack.settings, stack.subject);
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
    { ...nodeClassKind, remedy: "Install the provider's CRDs." },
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

async function checkNodeClassGetsReady(context: TestContext): Promise<void> {
  const { workload } = context.world;
  const template = suiteNodeClass(context.selection.defaults);
  const metadata = { name: "rig-preflight", labels: { [testLabel]: "unspecified" } };
  const probe = { ...template, metadata };
  const log = providerLog(context);
  await workload.create(probe).catch((error: unknown) => {
    throw error instanceof CheckFailed ? new FatalError(error.message, "provider") : error;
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
      context.signal,
    );
  } finally {
    await workload.delete(probe, probe);
  }
  const isGone = async (): Promise<true | string> =>
    !(await workload.get(probe, metadata.name)) || "it is still there";
  await expectSignOfLife(`that ${probe.kind} to go`, isGone, log, context.signal);
}

/** The provider's log from now on, if the rig started the provider. */
export function providerLog({ stack, folder }: TestContext): LogTail | undefined {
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
    // If the rig did not start the provider, it may well not be running.
    if (!log) throw new FatalError(`${error.message}. Start the provider, or read its log.`);
    const hint = `The provider's log says: ${decidingLine(log.newLines())}`;
    throw new FatalError(`${error.message}. ${hint}`, "provider");
  });
}
