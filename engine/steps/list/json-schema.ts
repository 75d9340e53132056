import { z } from "zod";
import { documentSchema, stepFields } from "./schema.ts";

/** The JSON Schema of a steps file, for editors. It does not know which steps may follow which. */
export function stepsJsonSchema(): object {
  const entries = Object.entries<z.ZodObject>(stepFields);
  const bare = entries.flatMap(([kind, fields]) => (fields.safeParse({}).success ? kind : []));
  const withFields = entries.map(([kind, fields]) => {
    const first = Object.values<z.ZodType>(fields.shape).slice(0, 1);
    const forms = [fields, ...first, ...(bare.includes(kind) ? [z.null()] : [])];
    return [kind, z.union(forms).optional()] as const;
  });
  const step = z.union([
    z.enum(bare),
    z.strictObject(Object.fromEntries(withFields)).meta({ minProperties: 1, maxProperties: 1 }),
  ]);
  const file = documentSchema
    .extend({ steps: z.array(step).min(1) })
    .meta({ title: "A test of a Karpenter provider, as a list of steps" });
  return z.toJSONSchema(file, { io: "input", target: "draft-7" });
}
