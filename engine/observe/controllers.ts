import { RigError } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import {
  decidingLine,
  framesOfLastPanic,
  isPanic,
  isPermanentError,
  LogTail,
  readPanic,
  shorten,
} from "../../lib/host/logs.ts";
import { StackFolder } from "../../lib/paths.ts";
import { providerComponent, type StackDescription } from "../../lib/stack/description.ts";
import type { Invariants } from "./invariants.ts";

/** Something after which no test can pass on this stack. */
export class FatalError extends RigError {}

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

  private providers(): Controller[] {
    return this.controllers.filter(({ name }) => name === providerComponent);
  }

  private lookAt(controller: Controller): FatalError | undefined {
    const { name } = controller;
    const pid = this.daemons.running(name)?.pid;
    const lines = controller.tail.newLines();
    controller.recent = [...controller.recent, ...lines].slice(-linesKept);
    const crashed = (key: string, message: string, frames: string[]): void =>
      this.invariants.report(`${name} ${key}`, {
        invariant: "controller-crash",
        component: name,
        message,
        ...(frames.length > 0 && { frames }),
      });

    for (const { where, value, frames } of lines.filter(isPanic).map(readPanic)) {
      const count = (controller.panics.get(where) ?? 0) + 1;
      controller.panics.set(where, count);
      crashed(
        `panic ${where}`,
        `${name} panicked ${count} time(s)${where && ` in ${where}`}, last with: ${value}`,
        frames,
      );
    }
    if (!controller.mayBeDown && (pid === undefined || pid !== controller.pid)) {
      const message = `${name} ${pid ? "restarted" : "exited"}: ${decidingLine(controller.recent)}`;
      crashed("exit", message, framesOfLastPanic(controller.recent));
      return new FatalError(message, name === providerComponent ? "provider" : "rig");
    }
    const refusals = name === providerComponent ? lines.filter(isPermanentError) : [];
    this.refusals += refusals.length;
    if (refusals[0] && this.refusals >= refusalsBeforeFailing) {
      return new FatalError(
        `${name} repeats an error that no retry can mend: ${shorten(refusals[0])}`,
        "provider",
      );
    }
    return undefined;
  }
}
