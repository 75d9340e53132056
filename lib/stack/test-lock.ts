import { lstatSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { badInput } from "../errors.ts";
import { isAlive, ownTag } from "../host/orphans.ts";
import type { StackFolder } from "../paths.ts";

/** The process that is running tests on the stack, if one is. */
export function testerOf({ testLock }: StackFolder): number | undefined {
  const tag = lstatSync(testLock, { throwIfNoEntry: false }) && readlinkSync(testLock);
  return tag && isAlive(tag) ? parseInt(tag) : undefined;
}

/** A second run of the tests, or an update, would fail the first and blame the provider. */
export function refuseWhileTested(folder: StackFolder): void {
  const tester = testerOf(folder);
  if (!tester) return;
  throw badInput(
    `Stack ${folder.name} is being tested by process ${tester}, and takes one run at a time. Wait for that to end, interrupt it, or use another --stack.`,
  );
}

/** Takes the stack for one run of the tests, until the returned function is called. */
export function lockForTests(folder: StackFolder): () => void {
  const unlock = (): void => rmSync(folder.testLock, { force: true });
  for (;;) {
    try {
      // A link is created together with its content, so no reader sees an empty lock.
      symlinkSync(ownTag(), folder.testLock);
      return unlock;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    refuseWhileTested(folder);
    unlock();
  }
}
