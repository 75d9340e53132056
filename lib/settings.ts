import { resolve } from "node:path";
import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { badInput } from "./errors.ts";
import { projectName } from "./paths.ts";
import { defaultShapes, shapeSchema } from "./shape.ts";
import { programNames } from "./toolchain/programs.ts";

export const scenarios = ["scale", "core"] as const;
export type Scenario = (typeof scenarios)[number];

const maxNodes = 1000;
const maxShapes = 50;

function choice<const T extends readonly [string, ...string[]]>(options: T): z.ZodType<T[number]> {
  return z.string().trim().toLowerCase().pipe(z.enum(options));
}

/** Pulumi hands lists and maps to a program as JSON text; `fromText` reads any other text. */
function structured<T>(schema: z.ZodType<T>, fromText?: (text: string) => unknown): z.ZodType<T> {
  return z.preprocess((value) => {
    if (typeof value !== "string") return value;
    try {
      if (/^\s*[[{]/.test(value)) return JSON.parse(value) as unknown;
    } catch {
      return value;
    }
    return fromText?.(value) ?? value;
  }, schema);
}

function commaList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function commaMap(text: string): unknown {
  return Object.fromEntries(commaList(text).map((pair) => pair.split("=")));
}

const text = z
  .union([z.string(), z.number().transform(String)], "use plain text; no setting is a secret")
  .pipe(z.string().min(1, "give a value, or remove the setting").max(4096));

/** Every setting of a stack. Flags, `pulumi config set` and stack files all end here. */
const settingsSchema = z.strictObject({
  runtime: choice(["process"]).default("process"),
  until: choice(["platform", "karpenter", "tests"]).default("tests"),
  shapes: structured(z.array(shapeSchema).min(1).max(maxShapes)).default(defaultShapes),
  programs: structured(z.partialRecord(z.enum(programNames), text)).default({}),
  kubemark: text.optional(),

  provider: text.optional(),
  crds: text.optional(),
  rbac: text.optional(),
  providerArgs: structured(z.array(text), (arg) => [arg]).default([]),
  featureGates: structured(
    z.record(
      z.string().regex(/^[A-Za-z0-9]+$/),
      z.union([z.boolean(), z.stringbool()], "write each gate as Name=true or Name=false"),
    ),
    commaMap,
  ).default({}),

  tests: structured(z.array(choice(scenarios)).min(1), commaList).default([...scenarios]),
  nodes: z.coerce.number("use a whole number").int().min(1).max(maxNodes).default(10),
  specs: choice(["quick", "all"]).default("quick"),
  focus: text.optional(),
  skip: text.optional(),
  suite: text
    .pipe(
      z
        .string()
        .toLowerCase()
        .regex(/^[\w-]+$/, "name a folder of core's test/suites"),
    )
    .default("regression"),
  coreVersion: text
    .transform((version) => version.replace(/^v?/i, "v"))
    .pipe(z.string().regex(/^v\d+\.\d+\.\d+[\w.+-]*$/, "name a release, such as v1.14.1"))
    .optional(),
  coreDir: text.optional(),
  out: text.optional(),
  rerun: text.optional(),
});

export type Settings = z.output<typeof settingsSchema>;
export type RawSettings = Record<string, unknown>;

export const settingNames = Object.keys(settingsSchema.shape);
export const pathSettings = ["provider", "crds", "rbac", "kubemark", "coreDir", "out"] as const;

export const configPrefix = `${projectName}:`;

/** The rig's own keys out of a stack's Pulumi configuration. A key with no namespace is ours. */
export function settingsIn(config: Record<string, unknown>): RawSettings {
  const entries = Object.entries(config).map(
    ([key, value]) => [key.replace(configPrefix, ""), value] as const,
  );
  return Object.fromEntries(entries.filter(([key]) => !key.includes(":")));
}

/** Validates settings, reporting every mistake at once. Relative paths start at `baseDir`. */
export function parseSettings(raw: RawSettings, baseDir: string): Settings {
  const parsed = settingsSchema.safeParse(raw, { reportInput: true });
  const problems = parsed.success ? conflicts(parsed.data) : parsed.error.issues.flatMap(explain);
  if (!parsed.success || problems.length > 0) {
    throw badInput(["The configuration is not valid:", ...problems].join("\n  - "));
  }
  const settings = parsed.data;
  for (const name of pathSettings) settings[name] &&= resolve(baseDir, settings[name]);
  settings.programs = Object.fromEntries(
    Object.entries(settings.programs).map(([name, path]) => [name, resolve(baseDir, path)]),
  );
  return settings;
}

function explain(issue: z.core.$ZodIssue): string[] {
  const path = z.core.toDotPath(issue.path);
  if (issue.code !== "unrecognized_keys") {
    const value = issue.input === undefined ? "missing" : JSON.stringify(issue.input).slice(0, 120);
    return [`${path} is ${value}: ${issue.message}.`];
  }
  const known =
    path === ""
      ? settingNames
      : path === "programs"
        ? programNames
        : Object.keys(shapeSchema.shape);
  return issue.keys.map(
    (key) => `${path && `${path}.`}${key} is not a setting. Did you mean ${closest(key, known)}?`,
  );
}

function conflicts(settings: Settings): string[] {
  const { shapes, nodes, tests, until, provider, crds, rbac, coreDir, coreVersion } = settings;
  const names = shapes.map(({ name }) => name);
  const problems = names
    .filter((name, index) => names.indexOf(name) !== index)
    .map((name) => `shapes has two named ${name}: names must differ. Rename one.`);
  const room = shapes
    .filter(({ capacityType }) => capacityType === "on-demand")
    .reduce((sum, { max }) => sum + max, 0);
  if (until === "tests" && tests.includes("scale") && nodes > room) {
    problems.push(
      `nodes is ${nodes}: the on-demand shapes allow ${room}. Lower it, or raise a max.`,
    );
  }
  if (!provider && (crds ?? rbac)) {
    problems.push("crds and rbac describe your own provider. Set provider too, or remove them.");
  }
  if (coreDir && coreVersion) {
    problems.push(`coreDir is ${coreDir} and coreVersion is ${coreVersion}: set only one of them.`);
  }
  return problems;
}
