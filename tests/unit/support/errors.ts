import { expect } from "vitest";
import { RigError } from "../../../lib/errors.ts";

/** The message with which the action refuses its input. Any other ending fails the test. */
export async function refusal(action) {
  const error = await (async () => action())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RigError);
  expect(error.fault).toBe("input");
  return error.message;
}
