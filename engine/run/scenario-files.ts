import { readFileSync, realpathSync, statSync } from "node:fs";
import { register } from "node:module";
import { basename, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { badInput, messageOf } from "../../lib/errors.ts";
import { filesBelow } from "../../lib/host/files.ts";
import type { Scenario, Settings } from "../../lib/settings/index.ts";
import { scriptExtension, stepsExtension } from "../../lib/settings/lists.ts";
import { readStepsFile } from "../steps/list/file.ts";
import { declaredIn, type Test, type TestDefinition } from "./scenarios.ts";
import { stepsTest } from "./steps-test.ts";
import { runUserCode, userCodeEvents } from "./user-code.ts";
import { guarded } from "./user-test.ts";

const maxFiles = 200;
const loadSeconds = 30;
let prepared: Promise<void> | undefined;

/** The scenarios that the setting `tests` names, in its order, and the tests of the user's own. */
export async function readScenarios(
  settings: Settings,
): Promise<{ scenarios: Scenario[]; ownTests: Test[] }> {
  const sources = new Set(
    settings.tests.flatMap((each) => (isAbsolute(each) ? filesAt(each) : each)),
  );
  const files = [...sources].filter(isAbsolute);
  const twin = files.find(
    (file, at) => files.findIndex((each) => basename(each) === basename(file)) < at,
  );
  if (twin)
    throw badInput(
      `tests: two files are named ${basename(twin)}, and a scenario has its file's name. Rename ${twin}.`,
    );
  const ownTests: Test[] = [];
  try {
    for (const file of files) ownTests.push(...(await testsIn(file, settings)));
  } catch (error) {
    userCodeEvents.emit("refused", error);
    throw error;
  }
  return { scenarios: [...sources].map((each) => basename(each)), ownTests };
}

/** Of a folder: the files named as tests at any depth, or else the scripts at its top, and any steps files. */
function filesAt(path: string): string[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw badInput(`tests: ${path} does not exist. Correct the path.`);
  const isScript = (file: string): boolean =>
    scriptExtension.test(file) && !/\.(d|config)\.\w+$/.test(file);
  if (!stat.isDirectory()) {
    if (isScript(path) || stepsExtension.test(path)) return [realpathSync(path)];
    throw badInput(
      `tests: ${path} is no scenario. Name a .ts, .mts, .js, .mjs or .steps.yaml file, or use \`rig exec\`.`,
    );
  }
  const all = filesBelow(path, (folder) => !/^\.|^(node_modules|vendor)$/.test(basename(folder)));
  const scripts = all.filter(isScript);
  const named = scripts.filter((file) => /\.(test|spec|e2e)\.\w+$/.test(file));
  const files = [
    ...(named.length > 0 ? named : scripts.filter((file) => !file.includes("/"))),
    ...all.filter((file) => stepsExtension.test(file)),
  ];
  if (files.length === 0 || files.length > maxFiles)
    throw badInput(
      `tests: ${path} holds ${files.length} files such as NAME.test.ts or NAME.steps.yaml. Name a folder with 1 to ${maxFiles}.`,
    );
  return files.sort().map((file) => realpathSync(join(path, file)));
}

async function prepare(): Promise<void> {
  register("./import-hooks.js", import.meta.url);
  // Vitest is slow to load, which must not count against a scenario.
  (await import("./vitest-stand-in.ts")).refuseWhatNeedsVitest();
}

async function testsIn(file: string, settings: Settings): Promise<Test[]> {
  const definitions = stepsExtension.test(file)
    ? readStepsFile(file).map(({ name, ...list }) => stepsTest(name, list))
    : await testsInScript(file, settings);
  const names = definitions.map(({ name }) => name);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated) throw badInput(`tests: ${file} has two tests named "${repeated}". Rename one.`);
  return definitions.map((each) => ({ ...each, scenario: basename(file), file }));
}

async function testsInScript(file: string, settings: Settings): Promise<TestDefinition[]> {
  await (prepared ??= prepare());
  const loading = runUserCode({ file, seconds: loadSeconds }, () => declaredIn(file));
  const declarations = await loading.catch((error: unknown) => {
    const cause = messageOf(error).replace(/^Transform failed.*\n/, "");
    throw badInput(`tests: ${placeOf(error, file)} does not load. Fix it: ${cause}`);
  });
  const definitions = declarations.flatMap((declare) => declare({}, settings));
  if (definitions.length === 0)
    throw badInput(
      `tests: ${file}:1 holds no test. Declare one with \`test\` from "karpenter-capi-rig/testing".`,
    );
  return definitions.map((each) => guarded(each, file));
}

/** The file, with the line that the error names. For a failed import, that is the line that has its name. */
function placeOf(error: unknown, file: string): string {
  const trace = `${messageOf(error)}\n${(error as Error | undefined)?.stack}`;
  const traced = trace.replaceAll(pathToFileURL(file).href, () => file).split(`${file}:`)[1];
  const quoted = [...messageOf(error).matchAll(/'([^']+)'/g)].at(-1)?.[1];
  const lines = readFileSync(file, "utf8").split("\n");
  const importing = quoted ? lines.findIndex((line) => line.includes(basename(quoted))) + 1 : 0;
  return `${file}:${parseInt(traced ?? "") || importing || 1}`;
}
