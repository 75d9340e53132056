import { z } from "zod";
import type { Manifest } from "../kubernetes/manifests.ts";
import { operators } from "../kubernetes/selectors.ts";
import { listOf, quantity, scalar, wholeNumber } from "./fields.ts";

const builtInResources = ["cpu", "memory", "ephemeral-storage", "pods"];

const requirementSchema = z
  .strictObject({
    key: z.string().min(1),
    operator: z.enum(operators),
    values: z.array(scalar).optional(),
  })
  .refine(
    ({ operator, values = [] }) => operator.includes("Exist") === (values.length === 0),
    "Exists and DoesNotExist take no values, and every other operator needs them",
  );

const fields = {
  name: z
    .string()
    .regex(
      /^(?=.{1,63}$)[a-z0-9]+((-+|\.)[a-z0-9]+)*$/,
      "use at most 63 of a-z, 0-9 and inner dashes and dots",
    ),
  requirements: listOf(requirementSchema, 0, 100).default([]),
  price: scalar.pipe(z.string().regex(/^\d+(\.\d+)?$/, "use a number, such as 0.25")).optional(),
  // YAML reads a bare +0.5 as a number, and drops its sign.
  priceAdjustment: z
    .union([z.string(), z.number().transform((change) => `${change < 0 ? "" : "+"}${change}`)])
    .pipe(
      z
        .string()
        .regex(
          /^([+-]\d*\.?\d+|\+\d*\.?\d+%|-(\d\d?(\.\d+)?|100)%)$/,
          "use a sign and a number, such as +0.5 or -10%, down to -100%",
        ),
    )
    .optional(),
  capacity: z
    .record(z.string(), quantity("0", "1Ei", "2"))
    .refine(
      (capacity) => !builtInResources.some((name) => name in capacity),
      "an overlay adds extended resources only. Set the others in shapes",
    )
    .optional(),
  weight: wholeNumber(1, 10_000).optional(),
};

export const overlayKeys = [...Object.keys(fields), "key", "operator", "values"];

function fromManifest(value: unknown, context: z.RefinementCtx): unknown {
  const { kind, metadata, spec } = Object(value) as Partial<Manifest>;
  if (kind === undefined) return value;
  if (kind === "NodeOverlay") return { name: metadata?.name, ...(spec as object) };
  context.addIssue({ code: "custom", message: "give a NodeOverlay", input: kind, path: ["kind"] });
  return z.NEVER;
}

/** A NodeOverlay's name and spec, or its manifest. Its CRD has the same rules, but only once a cluster is up. */
export const overlaySchema = z.preprocess(
  fromManifest,
  z
    .strictObject(fields)
    .refine(
      ({ price, priceAdjustment }) => !(price && priceAdjustment),
      "set price or priceAdjustment, not both",
    ),
);

export type Overlay = z.output<typeof overlaySchema>;

export function nodeOverlay({ name, ...spec }: Overlay): Manifest {
  return { apiVersion: "karpenter.sh/v1alpha1", kind: "NodeOverlay", metadata: { name }, spec };
}
