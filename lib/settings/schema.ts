import { isAbsolute } from "node:path";
import { z } from "zod";
import { isImage } from "../host/images.ts";
import { programNames } from "../toolchain/programs.ts";
import { minorOf, type Project, supportedReleases } from "../toolchain/versions.ts";
import { choice, listOf, wholeNumber } from "./fields.ts";
import { commaList, fromJson, scenarios } from "./lists.ts";
import { overlaySchema } from "./overlay.ts";
import { providerEnvSchema } from "./provider-env.ts";
import { shapesFromManifests } from "./shape-from-manifest.ts";
import { defaultShapes, qualifiedName, shapeSchema } from "./shape.ts";

/** The name of a built-in scenario, or of a file of the user's. */
export type Scenario = string;

const maxNodes = 1000;
const maxShapes = 50;
const maxOverlays = 50;
export const maxParallel = 16;

/** In the provider's slot: the user starts the provider, as under a debugger. */
export const externalProvider = "external";

export const upgradeScenario = "upgrade";

/** As `against` or `upgradeFrom`, or as the action's `provider`: the reference provider. */
export const selfTest = "self-test";

export function isExternal(provider: string): boolean {
  return provider.toLowerCase() === externalProvider;
}

/** `fromText` reads any text that is not JSON. */
function structured<T>(schema: z.ZodType<T>, fromText?: (text: string) => unknown): z.ZodType<T> {
  return z.preprocess((given) => {
    const value = fromJson(given);
    const isText = typeof value === "string" && !/^\s*[[{]/.test(value);
    return isText && fromText ? fromText(value) : value;
  }, schema);
}

function commaMap(text: string): unknown {
  return Object.fromEntries(commaList(text).map((pair) => pair.split("=")));
}

const text = z
  .union(
    [z.string(), z.number().transform(String)],
    "use plain text; only providerEnv takes secrets",
  )
  .pipe(
    z
      .string()
      .min(1, "give a value, or remove the setting")
      .max(4096, "use at most 4096 characters"),
  );

const boolean = z.union([z.boolean(), z.stringbool()], "use true or false");
const toggle = boolean.default(false);
const minutes = z.coerce
  .number("use a number of minutes, above 0 and up to 10000")
  .positive()
  .max(10_000);

const scenario = z
  .string()
  .trim()
  .transform((entry) => (isAbsolute(entry) ? entry : entry.toLowerCase()))
  .refine(
    (entry) => isAbsolute(entry) || scenarios.includes(entry),
    `name a file or a folder of yours, or one of "${scenarios.join('", "')}"`,
  );

const shard = text.refine((value) => {
  const [, index, count] = /^([1-9]\d?)\/([1-9]\d?)$/.exec(value) ?? [];
  return Number(index) <= Number(count);
}, "write I/N, such as 1/4, with I from 1 to N and N below 100");

/** A minor version stands for the rig's own patch of it. */
function release(project: Project): z.ZodType<string> {
  const supported = supportedReleases[project];
  const minors = supported.map(minorOf);
  const rule = `use ${minors.join(", ")}, or a patch of one, such as ${supported[0]}`;
  return text
    .refine((given) => /^\s*v?\d+\.\d+(\.\d{1,3})?\s*$/i.test(given), { error: rule, abort: true })
    .transform((given) => given.trim().replace(/^v?/i, "v"))
    .refine((version) => minors.includes(minorOf(version)), rule)
    .transform((version) => supported.find((each) => each.startsWith(`${version}.`)) ?? version);
}

const image = text.refine(isImage, "name an image with its tag or digest, such as name:v1");
export const imageNames = ["cluster-api", "hollow-kubelet"] as const;

/** Every setting of a stack. Flags, `pulumi config set` and stack files all end here. */
export const settingsSchema = z.strictObject({
  runtime: choice(["process", "kind"]).default("process"),
  until: choice(["platform", "karpenter", "tests"]).default("tests"),
  kubernetesVersion: release("kubernetes").optional(),
  clusterApiVersion: release("clusterApi").optional(),
  serveV1beta1: boolean.default(true),
  shapes: z
    .preprocess(shapesFromManifests, listOf(shapeSchema, 1, maxShapes))
    .default(defaultShapes),
  priceAnnotation: text.pipe(qualifiedName).optional(),
  providerIdFormat: text
    .pipe(
      z
        .string()
        .regex(
          /^(?=.*\{name\})[\w.-]+:\/\/([\w./:@-]|\{name\}){1,200}$/,
          "give a scheme and a path with {name} in it, such as aws:///zone-a/{name}",
        ),
    )
    .optional(),
  clusterClass: toggle,
  singleCluster: boolean.optional(),
  overlays: listOf(overlaySchema, 0, maxOverlays).default([]),
  programs: structured(z.partialRecord(z.enum(programNames), text)).default({}),
  kubemark: text.optional(),

  nodeImage: image.optional(),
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
  managementRbac: text.optional(),
  chart: text.optional(),
  values: text.optional(),
  providerArgs: structured(z.array(text), (arg) => [arg]).default([]),
  providerEnv: providerEnvSchema.default({}),
  managementAccess: choice(["kubeconfig", "flags", "env"]).default("kubeconfig"),
  featureGates: structured(
    z.record(
      z.string().regex(/^[A-Za-z0-9]+$/),
      z.union([z.boolean(), z.stringbool()], "write each gate as Name=true or Name=false"),
    ),
    commaMap,
  ).default({}),
  awaitNodeLabels: boolean.optional(),

  tests: structured(listOf(scenario, 1, 100), commaList).default([
    "contract",
    "races",
    "scale",
    "core",
  ]),
  nodes: wholeNumber(1, maxNodes).default(10),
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

  parallel: wholeNumber(1, maxParallel).optional(),
  shard: shard.optional(),
  repeat: wholeNumber(1, 100).default(1),
  failFast: toggle,
  seed: wholeNumber(1, 2 ** 31).optional(),
  timeout: minutes.optional(),
  specTimeout: minutes.optional(),
  soakMinutes: minutes.default(10),
  shrinkMinutes: minutes.optional(),
  leakTimeout: wholeNumber(1, 3600).default(180),

  expect: text.optional(),
  runKnownFailures: boolean.default(true),
  blame: toggle,
  baseline: text.optional(),
  against: text.optional(),
  upgradeFrom: text.optional(),
  out: text.optional(),
  rerun: text.optional(),
});

export type Settings = z.output<typeof settingsSchema>;
export type RawSettings = Record<string, unknown>;

export function hasBuiltInKubemark({ kubemark, kubemarkManifest }: Settings): boolean {
  return !(kubemark ?? kubemarkManifest);
}
