import { resolve } from "node:path";
import { badInput, messageOf } from "../errors.ts";
import { isImage } from "../host/images.ts";
import { projectName } from "../paths.ts";
import { programNames } from "../toolchain/programs.ts";
import { isUrl } from "../toolchain/upstream.ts";
import { conflicts } from "./conflicts.ts";
import { explain } from "./explain.ts";
import { entriesOf, withListPaths, withScenarioPaths } from "./lists.ts";
import { overlayKeys } from "./overlay.ts";
import {
  externalProvider,
  imageNames,
  isExternal,
  type RawSettings,
  selfTest,
  type Settings,
  settingsSchema,
  upgradeScenario,
} from "./schema.ts";
import { reservedSchema, type Shape, shapeSchema, taintSchema } from "./shape.ts";

export { scenarios } from "./lists.ts";
export {
  externalProvider,
  hasBuiltInKubemark,
  maxParallel,
  type RawSettings,
  type Scenario,
  selfTest,
  type Settings,
  upgradeScenario,
} from "./schema.ts";

export const settingNames = Object.keys(settingsSchema.shape);
/** The settings that name the provider under test and its manifests. */
export const providerSources = [
  "provider",
  "crds",
  "rbac",
  "managementRbac",
  "chart",
  "values",
] as const;
const secondProviders = ["against", "upgradeFrom"];
const listSettings = ["shapes", "overlays"];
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
  ...secondProviders,
  "out",
];

/** The settings with each path made absolute. An image or a URL stays as it is. */
export function withAbsolutePaths<T extends RawSettings>(settings: T, baseDir: string): T {
  const entries = Object.entries(settings).map(([name, value]) => {
    if (name === "tests") return [name, withScenarioPaths(value, baseDir)];
    if (listSettings.includes(name)) return [name, withListPaths(value, baseDir)];
    if (!pathSettings.includes(name) || typeof value !== "string" || !value) return [name, value];
    if (name === "provider" && isExternal(value)) return [name, value];
    if (secondProviders.includes(name) && value === selfTest) return [name, value];
    const isRemote = ["provider", "kubemark", ...secondProviders].includes(name)
      ? isImage(value)
      : isUrl(value);
    return [name, isRemote ? value : resolve(baseDir, value)];
  });
  return Object.fromEntries(entries) as T;
}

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

/** The settings with the entries of each file in the place of its name. */
function withFilesRead(
  given: RawSettings,
  baseDir: string,
): { raw: RawSettings; unread: string[] } {
  const raw: RawSettings = { ...given, tests: withScenarioPaths(given.tests, baseDir) };
  const unread: string[] = [];
  for (const name of listSettings.filter((each) => given[each] !== undefined)) {
    try {
      raw[name] = entriesOf(name, withListPaths(given[name], baseDir));
    } catch (error) {
      unread.push(`${name}: ${messageOf(error)}`);
      delete raw[name];
    }
  }
  return { raw, unread };
}

/** The settings that are valid, with defaults for the rest, and a sentence for each mistake. */
export function readSettings(
  given: RawSettings,
  baseDir: string,
): { settings: Settings; problems: string[] } {
  const { raw, unread } = withFilesRead(given, baseDir);
  const { error } = settingsSchema.safeParse(raw, { reportInput: true });
  const wrong = error?.issues.map(({ path }) => path[0]) ?? [];
  const valid = Object.entries(raw).filter(
    ([name]) => settingNames.includes(name) && !wrong.includes(name),
  );
  const parsed = settingsSchema.parse(Object.fromEntries(valid));
  if (parsed.upgradeFrom && raw.tests === undefined)
    parsed.tests = [...parsed.tests, upgradeScenario];
  const problems = [...unread, ...(error ? explain(error, raw, keysAt) : []), ...conflicts(parsed)];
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

export type ShapeInput = Omit<Shape, "cpu" | "resources"> & {
  cpu: number | string;
  resources?: Record<string, number | string>;
};

export function parseShape(input: ShapeInput): Shape {
  const { data, error } = shapeSchema.safeParse(input, { reportInput: true });
  if (data) return data;
  const problems = explain(error, input, (path) => keysAt(`shape${path && `.${path}`}`));
  throw badInput(`The shape ${input.name} is not valid: ${problems.join(" ")}`);
}

function keysAt(path: string): readonly string[] {
  const keys: Record<string, readonly string[]> = {
    "": settingNames,
    programs: programNames,
    images: imageNames,
  };
  if (path.startsWith("overlays")) return overlayKeys;
  const part = path.includes(".taints")
    ? taintSchema
    : path.includes(".")
      ? reservedSchema
      : shapeSchema;
  return keys[path] ?? Object.keys(part.shape);
}
