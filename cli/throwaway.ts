import { culpritOf, describeError, RigError } from "../lib/errors.ts";
import type { ConsoleOutput } from "./console.ts";
import type { StackState } from "./pulumi/backend.ts";
import type { Stack } from "./pulumi/stack.ts";

/** Destroys the stack of a `rig run`. Returns its failure, which must not hide that of the tests. */
export async function destroyThrowaway(
  stack: Stack | undefined,
  state: StackState,
  isOurs: boolean,
  output: ConsoleOutput,
): Promise<RigError | undefined> {
  try {
    if (stack) {
      const work = (): Promise<void> => stack.destroy(output.pulumiLine);
      await output.phase(`Destroying stack ${stack.name}`, work, () => "The stack is destroyed");
    }
    if (isOurs) state.forget();
    state.unmarkThrowaway();
    return undefined;
  } catch (error) {
    const fault = culpritOf(error) === "host" ? "host" : "rig";
    return new RigError(`Could not destroy ${stack?.name}: ${describeError(error)}`, fault);
  }
}
