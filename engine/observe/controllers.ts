import { isHostTrouble, RigError } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import {
  asksForV1beta1,
  decidingLine,
  describePermanentError,
  framesOfLastPanic,
  framesOfLastRace,
  isDataRace,
  isFatalPanic,
  isPanic,
  isPermanentError,
  LogTail,
  readPanic,
  repeatedErrorIn,
} from "../../lib/host/logs.ts";
import { StackFolder } from "../../lib/paths.ts";
import { providerComponent, type StackDescription } from "../../lib/stack/description.ts";
import { causedBy } from "../record/causes.ts";
import type { ViolationRecord } from "../record/record.ts";
import type { Invariants } from "./invariants.ts";

/** Something after which no test can pass on this stack. */
export class FatalError extends RigError {}

/** A controller ended, and no test ordered that. */
export class Exited extends FatalError {}

interface Controller {
  name: string;
  pid?: number;
  /** A test is stopping or starting it. */
  mayBeDown?: boolean;
  tail: LogTail;
  recent: string[];
  /** How often it has panicked in each function. */
  panics: Map<string, number>;
}

const linesKept = 500;
const refusalsBeforeFailing = 2;

/** Watches the stack's processes and their logs during one test. */
export class Controllers {
  private readonly daemons: Daemons;
  private readonly controllers: Controller[];
  private refusals = 0;

  constructor(
    { folder: path, components }: StackDescription,
    private readonly invariants: Pick<Invariants, "report">,
  ) {
    const folder = new StackFolder(path);
    this.daemons = new Daemons(folder);
    this.controllers = components.map((name) => {
      const pid = this.daemons.running(name)?.pid;
      return { name, pid, tail: new LogTail(folder.log(name)), recent: [], panics: new Map() };
    });
  }

  /** Reports panics and deaths since the last look, and throws what should end the test. */
  look(): void {
    const fatal = this.controllers.flatMap((controller) => this.lookAt(controller) ?? []);
    // A provider may exit because an API server has.
    const cause = fatal.find(({ fault }) => fault !== "provider") ?? fatal[0];
    if (cause) throw cause;
  }

  /** The provider's next exit is one that the test ordered. A crash before it is still thrown. */
  ignoreExit(): void {
    this.look();
    for (const controller of this.providers()) controller.mayBeDown = true;
  }

  watchAgain(): void {
    for (const controller of this.providers()) {
      controller.pid = this.daemons.running(controller.name)?.pid;
      controller.mayBeDown = false;
    }
  }

  providerHasPanicked(): boolean {
    return this.providers().some(({ panics }) => panics.size > 0);
  }

  /** The error that the provider has lately logged again and again. */
  repeatedError(): string | undefined {
    return repeatedErrorIn(this.providers().flatMap(({ recent }) => recent));
  }

  private providers(): Controller[] {
    return this.controllers.filter(({ name }) => name === providerComponent);
  }

  private lookAt(controller: Controller): FatalError | undefined {
    const { name } = controller;
    const pid = this.daemons.running(name)?.pid;
    const hasEnded = !controller.mayBeDown && (pid === undefined || pid !== controller.pid);
    // The exit's own report has the panic that caused it.
    const isSeparatePanic = (line: string): boolean =>
      isPanic(line) && !(hasEnded && isFatalPanic(line));
    let refusal: string | undefined;
    for (const lines of controller.tail.batches()) {
      controller.recent = controller.recent.concat(lines).slice(-linesKept);
      for (const line of lines.filter(isSeparatePanic)) this.panicked(controller, line);
      if (name === providerComponent && lines.some(isDataRace)) this.raced(controller);
      const refusals = name === providerComponent ? lines.filter(isPermanentError) : [];
      this.refusals += refusals.length;
      refusal ??= refusals[0];
    }
    if (hasEnded) {
      const message = `${name} ${pid ? "restarted" : "exited"}: ${decidingLine(controller.recent)}`;
      const culprit = isHostTrouble(message) ? "host" : undefined;
      this.crashed(
        name,
        { cause: "exited", message, culprit },
        framesOfLastPanic(controller.recent),
      );
      return new Exited(message, name === providerComponent ? "provider" : "rig");
    }
    if (refusal && this.refusals >= refusalsBeforeFailing) {
      const error = new FatalError(
        `${name} repeats an error that no retry can mend: ${describePermanentError(refusal)}`,
        "provider",
      );
      return asksForV1beta1(refusal) ? causedBy("api-version-not-served", error) : error;
    }
    return undefined;
  }

  private panicked({ name, panics }: Controller, line: string): void {
    const { where, value, frames } = readPanic(line);
    const count = (panics.get(where) ?? 0) + 1;
    panics.set(where, count);
    const message = `${name} panicked ${count} time(s)${where && ` in ${where}`}, last with: ${value}`;
    this.crashed(name, { cause: where ? `panic-in-${where}` : "unknown", message }, frames);
  }

  private raced({ name, recent }: Controller): void {
    const message = `${name} logged a DATA RACE.`;
    this.crashed(name, { cause: "data-race", message }, framesOfLastRace(recent));
  }

  private crashed(
    component: string,
    crash: Pick<ViolationRecord, "cause" | "message" | "culprit">,
    frames: string[],
  ): void {
    this.invariants.report(`${component} ${crash.cause}`, {
      invariant: "controller-crash",
      component,
      ...crash,
      ...(frames.length > 0 && { frames }),
    });
  }
}
