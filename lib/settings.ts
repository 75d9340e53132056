import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { badInput } from "./errors.ts";
import { explain } from "./explain.ts";
import { isImage } from "./images.ts";
import { overlayKeys, overlaySchema } from "./overlay.ts";
import { projectName, projectRoot } from "./paths.ts";
import { defaultShapes, shapeSchema } from "./shape.ts";
import { programNames } from "./toolchain/programs.ts";
import { isUrl } from "./toolchain/upstream.ts";
import { modules, publishedNodeImage } from "./toolchain/versions.ts";

/** A scenario is a file of `tests/e2e`, and has its name. */
export const scenarios: string[] = readdirSync(join(projectRoot, "tests", "e2e"))
  .filter((file) => file.endsWith(".e2e.ts"))
  .map((file) => basename(file, ".e2e.ts"));
export type Scenario = string;

const maxNodes = 1000;
const maxShapes = 50;
const maxOverlays = 50;
export const maxParallel = 16;

/** In the provider's slot: the user starts the provider, as under a debugger. */
export const externalProvider = "external";

function choice<const T extends readonly string[]>(options: T): z.ZodType<T[number]> {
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

const toggle = z.union([z.boolean(), z.stringbool()], "use true or false").default(false);
const wholeNumber = z.coerce.number("use a whole number").int().min(1);
const minutes = z.coerce.number("use a number of minutes").positive().max(10_000);

const shard = text.refine((value) => {
  const [, index, count] = /^([1-9]\d?)\/([1-9]\d?)$/.exec(value) ?? [];
  return Number(index) <= Number(count);
}, "write I/N, such as 1/4, with I from 1 to N and N below 100");

const image = text.refine(isImage, "name an image with its tag or digest, such as name:v1");
const imageNames = ["cluster-api", "hollow-kubelet"] as const;

/** Every setting of a stack. Flags, `pulumi config set` and stack files all end here. */
const settingsSchema = z.strictObject({
  runtime: choice(["process", "kind"]).default("process"),
  until: choice(["platform", "karpenter", "tests"]).default("tests"),
  shapes: structured(z.array(shapeSchema).min(1).max(maxShapes)).default(defaultShapes),
  clusterClass: toggle,
  overlays: structured(z.array(overlaySchema).max(maxOverlays)).default([]),
  programs: structured(z.partialRecord(z.enum(programNames), text)).default({}),
  kubemark: text.optional(),

  nodeImage: image.default(publishedNodeImage),
  images: structured(z.partialRecord(z.enum(imageNames), image)).default({}),
  registryMirror: text
    .pipe(
      z.string().regex(/^[\w.-]+(:\d+)?(\/[\w.-]+)*$/, "give a host and path, with no https://"),
    )
    .optional(),
  kubemarkManifest: text.optional(),
  hollowCluster: text.optional(),
  workloadAddress: text.pipe(z.ipv4("give an IPv4 address of this machine")).optional(),

  provider: text.transform((value) => (isExternal(value) ? externalProvider : value)).optional(),
  crds: text.optional(),
  rbac: text.optional(),
  chart: text.optional(),
  values: text.optional(),
  providerArgs: structured(z.array(text), (arg) => [arg]).default([]),
  featureGates: structured(
    z.record(
      z.string().regex(/^[A-Za-z0-9]+$/),
      z.union([z.boolean(), z.stringbool()], "write each gate as Name=true or Name=false"),
    ),
    commaMap,
  ).default({}),

  tests: structured(z.array(choice(scenarios)).min(1), commaList).default(["scale", "core"]),
  nodes: wholeNumber.max(maxNodes).default(10),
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
  defaultNodeclass: text.optional(),
  defaultNodepool: text.optional(),

  parallel: wholeNumber.max(maxParallel).optional(),
  shard: shard.optional(),
  repeat: wholeNumber.max(100).default(1),
  failFast: toggle,
  seed: wholeNumber.max(2 ** 31).optional(),
  timeout: minutes.optional(),
  specTimeout: minutes.optional(),

  expect: text.optional(),
  runKnownFailures: toggle,
  blame: toggle,
  baseline: text.optional(),
  out: text.optional(),
  rerun: text.optional(),
});

export type Settings = z.output<typeof settingsSchema>;
export type RawSettings = Record<string, unknown>;

export const settingNames = Object.keys(settingsSchema.shape);
/** The settings that name the provider under test and its manifests. */
export const providerSources = ["provider", "crds", "rbac", "chart", "values"] as const;
const pathSettings = [
  ...providerSources,
  "kubemark",
  "kubemarkManifest",
  "hollowCluster",
  "coreDir",
  "defaultNodeclass",
  "defaultNodepool",
  "expect",
  "baseline",
  "out",
];

function isExternal(provider: string): boolean {
  return provider.toLowerCase() === externalProvider;
}

/** The settings with each path made absolute. An image or a URL stays as it is. */
export function withAbsolutePaths<T extends RawSettings>(settings: T, baseDir: string): T {
  const entries = Object.entries(settings).map(([name, value]) => {
    if (!pathSettings.includes(name) || typeof value !== "string" || !value) return [name, value];
    if (name === "provider" && isExternal(value)) return [name, value];
    const isRemote = ["provider", "kubemark"].includes(name) ? isImage(value) : isUrl(value);
    return [name, isRemote ? value : resolve(baseDir, value)];
  });
  return Object.fromEntries(entries) as T;
}

/** For a `rig` that a run starts itself: these are in the settings already, with paths resolved. */
export const withoutSettingVariables = { TEST_SUITE: "", KARPENTER_CORE_DIR: "" };

/** An external provider starts after the update, so the update cannot test it. */
export function hasStage({ until, provider }: Settings): boolean {
  return until === "tests" && provider !== externalProvider;
}

export function shardOf({ shard }: Settings): { index: number; count: number } | undefined {
  const [index, count] = shard?.split("/").map(Number) ?? [];
  return index && count ? { index, count } : undefined;
}

export const configPrefix = `${projectName}:`;

/** The rig's own keys out of a stack's Pulumi configuration. A key with no namespace is ours. */
export function settingsIn(config: Record<string, unknown>): RawSettings {
  const entries = Object.entries(config).map(
    ([key, value]) => [key.replace(configPrefix, ""), value] as const,
  );
  return Object.fromEntries(entries.filter(([key]) => !key.includes(":")));
}

/** The settings that are valid, with defaults for the rest, and a sentence for each mistake. */
export function readSettings(
  raw: RawSettings,
  baseDir: string,
): { settings: Settings; problems: string[] } {
  const { error } = settingsSchema.safeParse(raw, { reportInput: true });
  const wrong = error?.issues.map(({ path }) => path[0]) ?? [];
  const valid = Object.entries(raw).filter(
    ([name]) => settingNames.includes(name) && !wrong.includes(name),
  );
  const parsed = settingsSchema.parse(Object.fromEntries(valid));
  const problems = [...(error ? explain(error, raw, keysAt) : []), ...conflicts(parsed)];
  const settings = withAbsolutePaths(parsed, baseDir);
  settings.programs = Object.fromEntries(
    Object.entries(settings.programs).map(([name, path]) => [name, resolve(baseDir, path)]),
  );
  return { settings, problems };
}

export function refuseIfAny(problems: string[]): void {
  if (problems.length > 0)
    throw badInput(["The configuration is not valid:", ...problems].join("\n  - "));
}

/** Validates settings, reporting every mistake at once. Relative paths start at `baseDir`. */
export function parseSettings(raw: RawSettings, baseDir: string): Settings {
  const { settings, problems } = readSettings(raw, baseDir);
  refuseIfAny(problems);
  return settings;
}

function keysAt(path: string): readonly string[] {
  const keys: Record<string, readonly string[]> = {
    "": settingNames,
    programs: programNames,
    images: imageNames,
  };
  if (path.startsWith("overlays")) return overlayKeys;
  return keys[path] ?? Object.keys(shapeSchema.shape);
}

function conflicts(settings: Settings): string[] {
  const { shapes, nodes, tests, until, provider, crds, rbac, chart, values } = settings;
  const { coreDir, coreVersion } = settings;
  const problems = (["shapes", "overlays"] as const).flatMap((list) =>
    settings[list]
      .map(({ name }) => name)
      .filter((name, index, names) => names.indexOf(name) !== index)
      .map((name) => `${list} has two named ${name}: names must differ. Rename one.`),
  );
  const room = shapes
    .filter(({ capacityType }) => capacityType === "on-demand")
    .reduce((sum, { max }) => sum + max, 0);
  if (until === "tests" && tests.includes("scale") && nodes > room) {
    problems.push(
      `nodes is ${nodes}: the on-demand shapes allow ${room}. Lower it, or raise a max.`,
    );
  }
  if (!provider && (crds ?? rbac ?? chart)) {
    problems.push(
      "crds, rbac and chart describe your own provider. Set provider too, or remove them.",
    );
  }
  if (chart && rbac)
    problems.push("chart and rbac both install the provider: set only one of them.");
  if (values && !chart) problems.push(`values is ${values}: it is for a chart. Set chart too.`);
  if (coreDir && coreVersion) {
    problems.push(`coreDir is ${coreDir} and coreVersion is ${coreVersion}: set only one of them.`);
  }
  if (provider === externalProvider && (settings.parallel ?? 1) > 1) {
    problems.push(
      `parallel is ${settings.parallel}: an external provider serves one stack. Remove parallel.`,
    );
  }
  return [...problems, ...runtimeConflicts(settings)];
}

function runtimeConflicts(settings: Settings): string[] {
  const { runtime, images, provider = "", kubemark = "" } = settings;
  if (runtime === "kind" && provider === externalProvider) {
    return ["provider is external: it runs on this machine, so use --runtime process."];
  }
  if (runtime === "kind") {
    const { "hollow-kubelet": kubelet } = images;
    const { version } = modules.kubernetes;
    return !kubelet || kubelet.endsWith(`:${version}`)
      ? []
      : [`images.hollow-kubelet is ${kubelet}: its tag must be the Machines' version, ${version}.`];
  }
  const needingKind = {
    images: Object.values(images)[0],
    provider: isImage(provider) && provider,
    kubemark: isImage(kubemark) && kubemark,
    kubemarkManifest: settings.kubemarkManifest,
    hollowCluster: settings.hollowCluster,
    workloadAddress: settings.workloadAddress,
  };
  return Object.entries(needingKind)
    .filter(([, value]) => value)
    .map(
      ([name, value]) =>
        `${name} is ${value}: the process runtime runs no image or pod. Add --runtime kind.`,
    );
}
