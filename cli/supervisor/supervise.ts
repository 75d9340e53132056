// A scenario runs inside the rig, and can end or block it. This process runs none, and has the last word.
import { describeError, exitCodes } from "../../lib/errors.ts";
import {
  descendantsOf,
  killAll,
  markChildren,
  ownTag,
  startedWithin,
} from "../../lib/host/orphans.ts";
import { fromProc, isStopped, type ProcessRecord } from "../../lib/host/process-table.ts";
import { type Message, type Order, stopSignals, type Supervised } from "./messages.ts";
import { Watch } from "./watch.ts";

/** Sees the command to its end, and sets the exit status. */
export async function supervise(supervised: Supervised, tickMs = 1000): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  markChildren();
  // Node's own status for an error is the one that blames the provider.
  process.exitCode = await statusOf(supervised, tickMs).catch((error: unknown) => {
    supervised.child.kill("SIGKILL");
    console.error(describeError(error));
    return exitCodes.rig;
  });
}

async function statusOf(
  { child, orders, lines, exited }: Supervised,
  tickMs: number,
): Promise<number> {
  const watch = new Watch();
  const children: ProcessRecord[] = [];
  const order = (each: Order): void => void orders.write(`${JSON.stringify(each)}\n`);
  for (const signal of stopSignals) {
    process.on(signal, () => {
      watch.interrupt(signal);
      order({ type: "stop", signal });
    });
  }

  const { pid = NaN } = child;
  const shareOfTick = shareMeter(pid, tickMs);
  // A host that is paused for any time misses its ticks, and does not make up for them.
  const ticking = setInterval(() => {
    order({ type: "answer" });
    if (!watch.tick(shareOfTick())) return;
    children.push(...descendantsOf(pid));
    child.kill("SIGKILL");
  }, tickMs).unref();
  const listen = async (): Promise<void> => {
    for await (const [line] of lines) {
      const message = parse(line);
      if (message?.type === "children") children.push(...message.children);
      if (message) watch.hear(message);
    }
  };
  await Promise.all([listen(), exited.finally(() => clearInterval(ticking))]);

  const { status, duties } = watch;
  const failure = watch.failureAfter(
    child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`,
  );
  if (failure ?? watch.hasRunUserCode)
    await killAll(() => [...children.splice(0), ...startedWithin(ownTag())]).catch(
      (error: unknown) => console.error(`Warning: ${describeError(error)}`),
    );
  if (!failure) return status ?? exitCodes.rig;
  return (await import("./take-over.ts")).takeOver(failure, duties, status);
}

/** A process that is killed may leave half a line. */
function parse(line: string): Message | undefined {
  try {
    return JSON.parse(line) as Message;
  } catch {
    return undefined;
  }
}

/** How much of each tick the process was neither stopped nor queueing for a core. Only Linux tells. */
function shareMeter(pid: number, tickMs: number): () => number {
  let queuedMs = 0;
  return () => {
    const earlier = queuedMs;
    queuedMs = Number(fromProc(pid, "schedstat").split(" ")[1] ?? 0) / 1e6;
    return isStopped(pid) ? 0 : Math.min(1, Math.max(0, 1 - (queuedMs - earlier) / tickMs));
  };
}
