/** Who must act on a failure. */
export const culprits = ["provider", "input", "host", "rig"] as const;
export type Culprit = (typeof culprits)[number];

export const exitCodes = { ok: 0, provider: 1, input: 2, host: 3, rig: 3 } as const;

/** An error for users: its message is the whole story, so it is shown without a stack trace. */
export class RigError extends Error {
  constructor(
    message: string,
    readonly fault: Culprit = "rig",
  ) {
    super(message);
  }
}

/** The clusters did not do what was required of them. The test that required it decides whose fault that is. */
export class CheckFailed extends RigError {}

export function isFailedCheck(error: unknown): boolean {
  return (
    error instanceof CheckFailed || (error instanceof Error && error.name === "AssertionError")
  );
}

export function badInput(message: string): RigError {
  return new RigError(message, "input");
}

/** Bad input, with the first of its problems listed below the heading. */
export function badInputWith(heading: string, problems: string[]): RigError {
  const shown = 20;
  const more = problems.length > shown ? [`… and ${problems.length - shown} more.`] : [];
  return badInput([heading, ...problems.slice(0, shown), ...more].join("\n  - "));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const fullDisk = /ENOSPC|EDQUOT|no space left on device|disk quota exceeded/i;
const starvedHost =
  /TLS handshake timeout|http2: client connection lost|etcdserver: request timed out|unable to return a response in the time allotted|too many open files|EMFILE|cannot allocate memory|ENOMEM|address already in use|ImagePullBackOff/;

/** Whether a message tells of a machine that is out of something, which no provider is to blame for. */
export function isHostTrouble(message: string): boolean {
  return fullDisk.test(message) || starvedHost.test(message);
}

/** An error that nothing has classified is the rig's. */
export function culpritOf(error: unknown): Culprit {
  const declared = error instanceof RigError ? error.fault : "rig";
  // A check's message is the test's own text, and may hold any word.
  const isSettled = declared === "input" || isFailedCheck(error);
  return !isSettled && isHostTrouble(messageOf(error)) ? "host" : declared;
}

/** What to tell the user. What may be a bug of the rig's keeps its stack trace. */
export function describeError(error: unknown): string {
  const message = messageOf(error);
  const evidence = message.split("\n").find((line) => fullDisk.test(line));
  if (evidence && culpritOf(error) === "host") {
    return `The disk is full. Free some space, run \`rig gc\`, or move RIG_HOME, RIG_CACHE or --out.\n${evidence}`;
  }
  // A failed system call's message names the call and the path.
  const isBug = error instanceof Error && !(error instanceof RigError) && !("syscall" in error);
  return isBug ? (error.stack ?? message) : message;
}

/** Runs every check, so that the user hears of all their mistakes at once. */
export async function allChecked<T extends readonly unknown[]>(checks: {
  [K in keyof T]: () => T[K] | Promise<T[K]>;
}): Promise<T> {
  const results = await Promise.allSettled(checks.map(async (check) => await check()));
  const errors = results.flatMap((each) =>
    each.status === "rejected" ? [each.reason as Error] : [],
  );
  if (errors.length === 0)
    return results.map((each) => (each as { value: unknown }).value) as never;
  const other = errors.find((error) => culpritOf(error) !== "input");
  throw other ?? badInput([...new Set(errors.map(messageOf))].join("\n"));
}
