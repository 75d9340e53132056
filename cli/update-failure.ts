import { culpritOf, messageOf, RigError } from "../lib/errors.ts";
import { isFlagError } from "../lib/host/logs.ts";
import type { ResolvedStack } from "../lib/stack/resolved.ts";
import { OperationError } from "./pulumi/events.ts";

/** How an API server says that an object is wrong, and not that it is busy or gone. */
const rejection =
  / is invalid: |failed to create typed patch object|strict decoding error|field not declared in schema/;

/** Gives a failed update's error its fault. A daemon that failed to start has declared its own. */
export function classifyUpdateFailure(error: unknown, { settings, slots }: ResolvedStack): unknown {
  const message = messageOf(error);
  if (culpritOf(error) === "provider") {
    const lastWords = message.slice(message.indexOf(": ") + 2);
    const flagOf = (arg: string): string => arg.replace(/^-+|=.*/g, "");
    const refused =
      isFlagError(lastWords) &&
      settings.providerArgs.find((arg) => lastWords.includes(`-${flagOf(arg)}`));
    return refused
      ? new RigError(
          `providerArgs has ${refused}, which the provider refuses. Correct it.\n${message}`,
          "input",
        )
      : error;
  }
  if (!(error instanceof OperationError) || !rejection.test(message)) return error;
  const { crds, rbac, shipped } = slots.provider;
  const isProviders = [...crds, ...rbac, ...shipped].some(
    ({ kind, metadata }) =>
      kind === error.object?.kind && metadata.name === error.object.metadata?.name,
  );
  return isProviders ? new RigError(message, "provider") : error;
}
