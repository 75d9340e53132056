export const exitCodes = { ok: 0, providerFailed: 1, badInput: 2, rigFailed: 3 } as const;

/** An error for users: its message is the whole story, so it is shown without a stack trace. */
export class RigError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = exitCodes.rigFailed,
  ) {
    super(message);
  }
}

export function badInput(message: string): RigError {
  return new RigError(message, exitCodes.badInput);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A full disk shows up in any write, ours or a program's. This says it plainly. */
export function explained(error: unknown): unknown {
  const line = /^.*(ENOSPC|EDQUOT|no space left on device|disk quota exceeded).*$/im;
  const [evidence] = line.exec(messageOf(error)) ?? [];
  return evidence
    ? new RigError(
        `The disk is full. Free some space, run \`rig gc\`, or move RIG_HOME and RIG_CACHE.\n${evidence}`,
      )
    : error;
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
  const other = errors.find((error) => (error as RigError).exitCode !== exitCodes.badInput);
  throw other ?? badInput([...new Set(errors.map(messageOf))].join("\n"));
}
