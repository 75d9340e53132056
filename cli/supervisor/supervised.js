// The entry of the process that does a command's work, and runs the user's code.
import { Worker } from "node:worker_threads";
import { register } from "tsx/esm/api";

// This pipe closes when the supervisor is killed. A thread sees that even if a scenario never yields.
const lifeline = `new (require("node:net").Socket)({ fd: 5 })
  .on("error", () => undefined)
  .on("close", () => process.kill(process.pid, "SIGKILL"))
  .resume();`;
new Worker(lifeline, { eval: true, execArgv: [] }).unref();

register();
(await import("./reporting.ts")).reportToSupervisor();
await import("../main.ts");
