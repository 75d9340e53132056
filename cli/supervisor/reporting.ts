// The supervised process's side: it says what it is doing, and takes the order to stop.
import { writeSync } from "node:fs";
import { Socket } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { inspect } from "node:util";
import {
  misbehaved,
  originOfCallback,
  type UserCode,
  userCodeEvents,
} from "../../engine/run/user-code.ts";
import { culpritOf, describeError, messageOf } from "../../lib/errors.ts";
import { readJson } from "../../lib/host/files.ts";
import { actFor, descendantsOf, ownTag, scopeMark } from "../../lib/host/orphans.ts";
import { interrupt, interruptedBy } from "../interruption.ts";
import { type Duties, type Message, type Order, stopSignals } from "./messages.ts";

const [messagesFd, ordersFd] = [3, 4];
// A scenario may replace any of these.
const exit = process.exit.bind(process);
const writers = [process.stdout, process.stderr].map((stream) => stream.write.bind(stream));

const running = new Map<number, UserCode>();
let isSupervised = false;
let hasRunUserCode = false;
let isDone = false;

/** Synchronous, as the next statement may end the process or never return. */
function tell(message: Message): void {
  if (!isSupervised) return;
  const line = Buffer.from(`${JSON.stringify(message)}\n`);
  try {
    for (let sent = 0; sent < line.length;) sent += writeSync(messagesFd, line, sent);
  } catch {
    // The supervisor is gone, and this process is about to follow.
  }
}

/** A child that was given an environment of its own has no mark to be found by. */
function tellChildren(): void {
  if (hasRunUserCode) tell({ type: "children", children: descendantsOf(process.pid) });
}

function tellFailure(error: unknown): void {
  tell({ type: "failed", failure: { fault: culpritOf(error), message: describeError(error) } });
}

export function reportToSupervisor(): void {
  isSupervised = true;
  actFor(process.ppid);
  Object.assign(process.env, scopeMark(ownTag()));
  // A scenario may change the working directory.
  for (const name of ["RIG_HOME", "RIG_CACHE"])
    if (process.env[name]) process.env[name] = resolve(process.env[name]);

  // Orders come by pipe, as a scenario may remove the handlers of signals.
  createInterface(new Socket({ fd: ordersFd }).unref())
    .on("error", () => undefined)
    .on("line", (line) => {
      const order = JSON.parse(line) as Order;
      if (order.type === "stop") interrupt(interruptedBy(order.signal));
      else tell({ type: "alive" });
    });
  for (const signal of stopSignals) process.on(signal, () => tell({ type: "signalled", signal }));

  userCodeEvents.on("refused", tellFailure);
  userCodeEvents.on("entered", (id, code) => {
    hasRunUserCode = true;
    running.set(id, code);
    tell({ type: "entered", id, code });
  });
  userCodeEvents.on("left", (id) => {
    running.delete(id);
    tell({ type: "left", id });
  });
  process.on("beforeExit", () => {
    for (const code of running.values())
      tellFailure(misbehaved(code, "awaits a promise that never settles. Settle or remove it."));
  });
  process.on("exit", (status) => {
    const code = !isDone && originOfCallback();
    const deed = `called process.exit(${status}). Return to pass, or throw to fail.`;
    if (code) tellFailure(misbehaved(code, deed));
    tellChildren();
  });
}

/** Returns an uncaught error as the fault of whoever set it off, and has it reach the report. */
export function reportUncaught(thrown: unknown): unknown {
  const code = originOfCallback();
  const what = thrown instanceof Error ? messageOf(thrown) : inspect(thrown);
  const deed = `left an error uncaught. Await each promise, and catch what a callback throws: ${what}`;
  const error = code ? misbehaved(code, deed) : thrown;
  tellFailure(error);
  return error;
}

export function handOver(duties: Duties): void {
  tell({ type: "duties", duties });
}

/** From now on, the command must not end without a report of its own in this folder. */
export function promiseReport(out: string, stack: NonNullable<Duties["report"]>["stack"]): void {
  const earlier = readJson(join(out, "report.json")) as { startedAt?: string } | undefined;
  handOver({ report: { out, stack, earlier: earlier?.startedAt } });
}

/** Ends a supervised process, whatever timers and servers a scenario has left. */
export async function endIfSupervised(status: number): Promise<void> {
  if (!isSupervised) return;
  await Promise.all(writers.map((write) => new Promise((flushed) => write("", flushed))));
  isDone = true;
  tellChildren();
  tell({ type: "done", status });
  exit(status);
}
