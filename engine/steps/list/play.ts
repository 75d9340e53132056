import { CheckFailed } from "../../../lib/errors.ts";
import { allow, secondsSince, waitFor } from "../../../lib/wait.ts";
import { count, describeCounts } from "../../cluster/world.ts";
import type { TestContext } from "../context.ts";
import { act } from "./actions.ts";
import { type Effects, idleSteps } from "./effects.ts";
import { Events } from "./events.ts";
import { describeStep } from "./file.ts";
import { inject, type Injected } from "./injections.ts";
import { comesToRest, isAtRest } from "./rest.ts";
import { type FaultKind, isAction, type State, type Step, type StepList } from "./schema.ts";
import { Fixture } from "./fixture.ts";

/** Takes the steps, ends their faults, and checks that the clusters come to rest. It fills `effects` as it goes. */
export async function playSteps(
  context: TestContext,
  list: StepList,
  effects: Effects = new Map(),
): Promise<void> {
  await new Player(await Fixture.prepare(context, list), effects).play(list.steps);
  const [idle] = idleSteps(effects);
  if (idle)
    context.observations.vacuous = `Step ${list.steps.indexOf(idle) + 1}, "${describeStep(idle)}", found nothing to act on.`;
}

class Player {
  private readonly inForce = new Map<FaultKind, Injected & { step: Step }>();
  private readonly events: Events;
  private firstFaultAt?: number;
  private faultSeconds = 0;

  constructor(
    private readonly fixture: Fixture,
    private readonly effects: Effects,
  ) {
    this.events = new Events(fixture.context.writes);
  }

  async play(steps: Step[]): Promise<void> {
    try {
      for (const [index, step] of steps.entries()) {
        this.fixture.context.invariants.throwIfBroken();
        this.effects.set(step, false);
        const hadEffect = await this.take(step).catch((error: unknown) => {
          if (error instanceof CheckFailed)
            error.message += `\nThat was in step ${index + 1}, "${describeStep(step)}".`;
          throw error;
        });
        this.effects.set(step, hadEffect);
      }
      for (const fault of [...this.inForce.keys()].reverse()) await this.end(fault);
    } finally {
      for (const fault of this.inForce.values()) this.noteHits(fault);
    }
    await this.fixture.liftMaxSize();
    await comesToRest(this.fixture, this.faultSeconds);
  }

  private async take(step: Step): Promise<boolean> {
    const { signal } = this.fixture.context;
    if (step.kind === "allow")
      return allow(() => this.look(step.state) === true, { seconds: step.seconds, signal });
    if (step.kind === "waitFor") {
      await waitFor(step.state, () => this.look(step.state), { seconds: step.seconds, signal });
      return true;
    }
    this.events.countFrom(new Date());
    if (isAction(step)) return act(this.fixture, step);
    if (step.kind === "end") await this.end(step.fault);
    else {
      this.firstFaultAt ??= Date.now();
      this.inForce.set(step.kind, { ...(await inject(this.fixture, step)), step });
    }
    return true;
  }

  private async end(kind: FaultKind): Promise<void> {
    const fault = this.inForce.get(kind);
    if (!fault) return;
    await fault.end();
    this.inForce.delete(kind);
    this.noteHits(fault);
    this.faultSeconds = Math.round(secondsSince(this.firstFaultAt ?? Date.now()));
  }

  private noteHits({ step, hits }: Injected & { step: Step }): void {
    if (hits) this.effects.set(step, hits() > 0);
  }

  private look(state: State): true | string {
    if (state === "rest") return isAtRest(this.fixture);
    const { world, invariants } = this.fixture.context;
    invariants.throwIfBroken();
    const isSeen =
      state === "requestHit"
        ? [...this.inForce.values()].some(({ hits }) => hits?.())
        : this.events.take(state);
    return isSeen || describeCounts(count(world));
  }
}
