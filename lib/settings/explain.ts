import { closest } from "fastest-levenshtein";
import { z } from "zod";

/** One sentence for each mistake that a schema found. `keysAt` gives the keys allowed at a path. */
export function explain(
  error: z.ZodError,
  input: unknown,
  keysAt: (path: string) => readonly string[],
): string[] {
  return error.issues.flatMap((issue) => {
    const path = z.core.toDotPath(issue.path);
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map(
        (key) =>
          `${path && `${path}.`}${key} is not a setting. Did you mean ${closest(key, keysAt(path))}?`,
      );
    }
    // Quote the user's own text, because coercion has turned a value such as "ten" into NaN.
    const written = issue.path.reduce<unknown>(
      (at, key) => Reflect.get(Object(at) as object, key),
      input,
    );
    const given = Number.isNaN(issue.input) ? (written ?? "not a number") : issue.input;
    const value = given === undefined ? "missing" : JSON.stringify(given).slice(0, 120);
    return `${path || "the content"} is ${value}: ${issue.message}.`;
  });
}
