import { RigError } from "../lib/errors.ts";
import { stopSignals } from "./supervisor/messages.ts";

const controller = new AbortController();

for (const signal of stopSignals) process.on(signal, () => interrupt(interruptedBy(signal)));

export function interruptedBy(signal: string): RigError {
  return new RigError(`Interrupted by ${signal}.`);
}

/** Fires when the user or CI asks the command to stop. The command then cleans up and ends. */
export const interruption: AbortSignal = controller.signal;

/** Stops the command as a signal would, with this as the reason. */
export function interrupt(reason: unknown): void {
  controller.abort(reason);
}
