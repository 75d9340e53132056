import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { execa } from "execa";
import { badInput, CheckFailed } from "../../lib/errors.ts";
import { shellQuote } from "../../lib/host/exec.ts";
import { shorten } from "../../lib/host/logs.ts";
import { killAll, scopeMark, startedWithin } from "../../lib/host/orphans.ts";
import { allow } from "../../lib/wait.ts";
import { commandScenario } from "../record/record.ts";
import type { TestContext } from "../steps/context.ts";
import type { Test } from "./scenarios.ts";
import { guarded } from "./user-test.ts";

const linesQuoted = 10;
/** Such as `--- FAIL: TestFoo`, which the last lines of a test run may not repeat. */
const namesAFailure = /\b(FAIL|FAILED|not ok)\b/;
const failuresQuoted = 30;
const drainSeconds = 2;
const daySeconds = 24 * 3600;

/** A command of the user's as a test, which fails unless the command exits with 0. */
export function commandTest(
  [file, ...args]: [string, ...string[]],
  onLine: (line: string) => void,
): Test {
  async function body({ stack, evidence, signal }: TestContext): Promise<void> {
    const { workload, management } = stack.kubeconfigs;
    const scope = randomUUID();
    const child = execa(file, args, {
      env: { KUBECONFIG: workload, MANAGEMENT_KUBECONFIG: management, ...scopeMark(scope) },
      stdin: "ignore",
      all: true,
      buffer: false,
      reject: false,
      // In a process group of its own, so that its children end with it.
      detached: true,
    });
    const endAll = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // None is left.
      }
    };
    signal.addEventListener("abort", endAll);
    const [failures, last]: [string[], string[]] = [[], []];
    const read = async (): Promise<void> => {
      for await (const line of child.iterable({ from: "all" })) {
        onLine(line);
        appendFileSync(evidence.file("command.log"), `${line}\n`);
        const dropped = last.push(shorten(line)) > linesQuoted && last.shift();
        if (dropped && namesAFailure.test(dropped) && failures.length < failuresQuoted)
          failures.push(dropped);
      }
    };
    const endChildren = async (): Promise<void> => {
      await once(child, "exit");
      endAll();
      await killAll(() => startedWithin(scope));
      // A child with neither the group nor the mark may still hold the pipes.
      await allow(() => child.all.readableEnded, { seconds: drainSeconds });
      for (const pipe of [child.stdout, child.stderr]) if (!pipe.readableEnded) pipe.push(null);
    };
    if (child.pid) await Promise.all([read(), endChildren()]).finally(endAll);
    const { exitCode, signal: killer, code } = await child;
    signal.removeEventListener("abort", endAll);
    if (!child.pid)
      throw badInput(`Cannot run ${file} (${code}). Name an executable file, or one on PATH.`);
    if (exitCode === 0) return;
    const ending = killer ? `was ended by ${killer}` : `ended with status ${exitCode}`;
    throw new CheckFailed([`The command ${ending}.`, ...failures, ...last].join("\n"));
  }
  const name = [file, ...args].map(shellQuote).join(" ");
  return { ...guarded({ name, body, timeoutSeconds: daySeconds }), scenario: commandScenario };
}
