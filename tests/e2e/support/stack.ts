import { inject } from "vitest";
import { readDescription, type StackDescription } from "../../../lib/description.ts";
import { defaultStack, StackFolder } from "../../../lib/paths.ts";

declare module "vitest" {
  interface ProvidedContext {
    description?: StackDescription;
  }
}

const provided = inject("description");

/** True when plain vitest runs the tests, as an editor does, and no report will be written. */
export const isStandalone = !provided;

/** The stack under test. */
export const stack: StackDescription =
  provided ?? readDescription(StackFolder.of(process.env.RIG_STACK || defaultStack));
export const folder = new StackFolder(stack.folder);
