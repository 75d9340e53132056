import { CheckFailed, culpritOf, messageOf, RigError } from "../../lib/errors.ts";
import { readManifests } from "../../lib/kubernetes/manifests.ts";
import { suiteCrds } from "../../lib/toolchain/suite.ts";
import { hasCondition, kinds, type Node, testLabel } from "../cluster/objects.ts";
import type { World } from "../cluster/world.ts";
import { FatalError } from "../observe/controllers.ts";
import { refuseLeftovers } from "../observe/emptiness.ts";
import { suiteNodeClass } from "../steps/builders.ts";
import type { TestContext } from "../steps/context.ts";
import { expectSignOfLife, providerLog } from "../steps/sign-of-life.ts";

const checked = new WeakSet<World>();

/** Checks for what would make every spec wait 15 minutes and fail. It repairs nothing. */
export async function checkSuiteCanRun(context: TestContext): Promise<void> {
  if (checked.has(context.world)) return;
  try {
    await checkKindsAreServed(context);
    await refuseLeftovers(context);
    await checkNothingIsInTheWay(context.world);
  } catch (error) {
    throw new FatalError(messageOf(error), culpritOf(error));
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
