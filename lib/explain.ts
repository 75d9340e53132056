import { closest } from "fastest-levenshtein";
import { z } from "zod";

/** One sentence for each mistake that a schema found. `keysAt` gives the keys allowed at a path. */
export function explain(error: z.ZodError, keysAt: (path: string) => readonly string[]): string[] {
  return error.issues.flatMap((issue) => {
    const path = z.core.toDotPath(issue.path);
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map(
        (key) =>
          `${path && `${path}.`}${key} is not a setting. Did you mean ${closest(key, keysAt(path))}?`,
      );
    }
    const value = issue.input === undefined ? "missing" : JSON.stringify(issue.input).slice(0, 120);
    return `${path || "the content"} is ${value}: ${issue.message}.`;
  });
}
