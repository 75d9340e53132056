// Kinds of value that several settings take.
import { z } from "zod";
import { amountOf } from "../kubernetes/quantity.ts";

/** Text, also where YAML has read it as a number or a boolean. */
export const scalar = z
  .union([z.string(), z.number(), z.boolean()], "give one value")
  .transform(String);

export function choice<const T extends readonly string[]>(options: T): z.ZodType<T[number]> {
  return z.string().trim().toLowerCase().pipe(z.enum(options));
}

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const isInRange = (value: number): boolean =>
    Number.isInteger(value) && value >= min && value <= max;
  return z.coerce.number(`use a whole number from ${min} to ${max}`).refine(isInRange, {
    error: `use a whole number from ${min} to ${max}`,
  });
}

export function listOf<T>(entry: z.ZodType<T>, min: number, max: number): z.ZodType<T[]> {
  const rule = `give a list of ${min} to ${max} entries`;
  return z.array(entry, rule).min(min, rule).max(max, rule);
}

/** A Kubernetes quantity within these two. */
export function quantity(min: string, max: string, example: string): z.ZodType<string> {
  return scalar.refine(
    (text) => amountOf(text) >= amountOf(min) && amountOf(text) <= amountOf(max),
    `use a quantity from ${min} to ${max}, such as ${example}`,
  );
}
