import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";

/** The name that was probably meant, if one is close. */
export function nearest(given: string, names: readonly string[]): string | undefined {
  const fold = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const folded = names.map(fold);
  if (names.length === 0) return undefined;
  const best = closest(fold(given), folded);
  const letters = (name: string): string => [...name].sort().join("");
  // Two letters that have changed places count as two slips.
  const least = letters(fold(given)) === letters(best) ? 2 : 1;
  const slips = Math.max(least, Math.floor(given.length / 3));
  return distance(fold(given), best) <= slips ? names[folded.indexOf(best)] : undefined;
}

function unknownKey(path: string, key: string, keys: readonly string[]): string {
  const meant = nearest(key, keys);
  const remedy = meant
    ? `Did you mean ${meant}?`
    : keys.length > 20
      ? "Remove it. docs/configuration.md lists the settings."
      : `Use any of ${keys.join(", ")}.`;
  return `${path && `${path}.`}${key} is not a setting. ${remedy}`;
}

/** One sentence for each mistake that a schema found. `keysAt` gives the keys allowed at a path. */
export function explain(
  error: Pick<z.ZodError, "issues">,
  input: unknown,
  keysAt: (path: string) => readonly string[],
): string[] {
  return error.issues.flatMap((issue) => {
    const path = z.core.toDotPath(issue.path);
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => unknownKey(path, key, keysAt(path)));
    // Quote the user's own text, because coercion has turned a value such as "ten" into NaN.
    const written = issue.path.reduce<unknown>(
      (at, key) => Reflect.get(Object(at) as object, key),
      input,
    );
    const isCoerced = Number.isNaN(issue.input) || typeof written === "number";
    const given = isCoerced ? (written ?? "not a number") : issue.input;
    const value = given === undefined ? "missing" : JSON.stringify(given).slice(0, 120);
    if (issue.code === "invalid_key") return `${path}: ${issue.issues[0]?.message}.`;
    return `${path || "the content"} is ${value}: ${issue.message}.`;
  });
}
