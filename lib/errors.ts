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
