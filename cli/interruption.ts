import { RigError } from "../lib/errors.ts";

const controller = new AbortController();

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => controller.abort(new RigError(`Interrupted by ${signal}.`)));
}

/** Fires when the user or CI asks the command to stop. The command then cleans up and ends. */
export const interruption: AbortSignal = controller.signal;

/** Stops the command as a signal would, with this as the reason. */
export function interrupt(reason: unknown): void {
  controller.abort(reason);
}
