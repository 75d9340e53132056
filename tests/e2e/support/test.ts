import { setMaxListeners } from "node:events";
import { test as vitestTest, type TestContext } from "vitest";
import { providerComponent } from "../../../lib/description.ts";
import { messageOf } from "../../../lib/errors.ts";
import { Daemons } from "../../../lib/processes.ts";
import type { TestFindings } from "../../../lib/results.ts";
import { deleteTestObjects, removeMachines, startClean } from "./cleanup.ts";
import { Controllers, Fatal } from "./controllers.ts";
import { Invariants } from "./invariants.ts";
import { folder, isStandalone, stack } from "./stack.ts";
import { count, machineCounts, watchWorld, type World } from "./world.ts";

export interface Scene {
  world: World;
  invariants: Invariants;
  findings: TestFindings;
  /** Fires when the run is interrupted, or when something happens that the test cannot survive. */
  signal: AbortSignal;
  skip: TestContext["skip"];
}

const lookEveryMs = 250;
const hasKarpenter = stack.subject !== undefined;

// Shared by every test of the run.
let world: World | undefined;
let halt: string | undefined;

/** A test that starts in an empty world, is watched throughout, and must leave the world empty. */
export function test(name: string, body: (scene: Scene) => Promise<void>): void {
  vitestTest(name, async (context) => {
    const findings = context.task.meta as TestFindings;
    if (halt) {
      findings.notRun = halt;
      context.skip(halt);
    }
    try {
      world ??= await connect(context.signal);
      await watched(world, findings, context, body);
    } catch (error) {
      if (error instanceof Fatal) {
        halt = `"${name}" ended the run.`;
        if (error.component !== providerComponent) findings.rigFault = error.message;
      }
      throw error;
    }
    // Under the stage, violations fail the run through its report, and the test keeps its own outcome.
    if (isStandalone && findings.violations?.length) {
      throw new Error(findings.violations.map(({ message }) => message).join("\n"));
    }
  });
}

async function connect(signal: AbortSignal): Promise<World> {
  const dead = stack.components.find((name) => !new Daemons(folder).running(name));
  if (dead)
    throw new Fatal(
      `${dead} is not running. See \`rig logs ${dead}\`; \`rig up\` starts it again.`,
      dead,
    );
  try {
    const connected = await watchWorld(stack);
    await startClean(connected, hasKarpenter, { seconds: settleSeconds(connected), signal });
    return connected;
  } catch (error) {
    throw new Fatal(messageOf(error), "stack");
  }
}

function settleSeconds(world: World): number {
  return 30 + 2 * count(world).Machines;
}

async function watched(
  world: World,
  findings: TestFindings,
  { signal: interrupted, skip, task }: TestContext,
  body: (scene: Scene) => Promise<void>,
): Promise<void> {
  const end = new AbortController();
  const signal = AbortSignal.any([interrupted, end.signal]);
  setMaxListeners(0, end.signal, signal);
  const invariants = new Invariants(world, end.signal);
  const controllers = new Controllers(stack, invariants);
  const look = (): void => {
    const fatal = controllers.look();
    if (fatal) end.abort(fatal);
  };
  const watching = setInterval(look, lookEveryMs);

  const errors: unknown[] = [];
  await body({ world, invariants, findings, signal, skip }).catch((error: unknown) =>
    errors.push(error),
  );
  if (!signal.aborted && !(errors[0] instanceof Fatal)) {
    await leaveEmpty(world, invariants, signal).catch((error: unknown) => {
      errors.push(error);
      halt = `"${task.name}" left machines that could not be removed.`;
    });
  }
  clearInterval(watching);
  look();
  // Whatever else failed, it followed from the crash.
  if (end.signal.aborted) errors.unshift(end.signal.reason);
  end.abort();
  findings.violations = (await invariants.violations()).map((each) => ({
    ...each,
    test: task.name,
  }));
  if (errors.length > 0) throw errors[0];
}

async function leaveEmpty(
  world: World,
  invariants: Invariants,
  signal: AbortSignal,
): Promise<void> {
  const options = { seconds: settleSeconds(world), signal };
  await deleteTestObjects(world, hasKarpenter);
  if (!(await invariants.countsSettle("after the test", machineCounts(0, false), options))) {
    await removeMachines(world, options);
  }
}
