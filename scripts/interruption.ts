import { RigError } from "../lib/errors.ts";

const controller = new AbortController();

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => controller.abort(new RigError(`Interrupted by ${signal}.`)));
}

/** Fires when the user or CI asks the command to stop. The command then ends in its own time. */
export const interruption: AbortSignal = controller.signal;
