import js from "@eslint/js";
import tseslint from "typescript-eslint";

/** What each folder may import besides itself. Imports run one way. */
const mayImport = {
  lib: [],
  components: ["lib"],
  stacks: ["components", "lib"],
  engine: ["lib"],
  cli: ["engine", "lib"],
  scripts: ["cli", "engine", "lib"],
};
const folders = [...Object.keys(mayImport), "bench", "tests"];

/** The folders of engine/. Each may import only those after it, and none the files at its top. */
const layers = [
  "report",
  "judge",
  "run",
  "soak",
  "suite",
  "steps",
  "faults",
  "observe",
  "cluster",
  "record",
];
const outsideOf = (folder) =>
  folders.filter((each) => ![folder, ...mayImport[folder]].includes(each));

/** Refuses paths that match, in `import` and `export` statements and in `import()`. */
function forbid(files, regex, message) {
  const dynamic = `ImportExpression[source.value=/${regex.replaceAll("/", "\\x2F")}/]`;
  return {
    files,
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
      "no-restricted-syntax": ["error", { selector: dynamic, message }],
    },
  };
}

export default tseslint.config(
  { ignores: ["out", "types"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["{bench,cli,components,engine,lib,scripts,stacks,tests/e2e}/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  ...Object.entries(mayImport).map(([folder, allowed]) =>
    forbid(
      [`${folder}/**`],
      `^(\\.\\./)+(${outsideOf(folder).join("|")})/`,
      `${folder}/ may import only ${[folder, ...allowed].join("/, ")}/.`,
    ),
  ),
  ...layers.map((layer, index) => {
    const above = [...outsideOf("engine"), ...layers.slice(0, index)];
    const upwards = `^(\\.\\./)+(engine/|(${above.join("|")})/|(test-stack|testing|built-in)\\.ts)`;
    const impure = "|^node:|^execa$|/cluster/|/observe/|/faults/|/steps/|/soak/|/run/";
    return forbid(
      [`engine/${layer}/**`],
      layer === "judge" ? upwards + impure : upwards,
      layer === "judge"
        ? "The judge is pure: it reads records, and the table of specs."
        : `engine/${layer}/ may import only ${["lib", ...layers.slice(index + 1)].join("/, ")}/.`,
    );
  }),
  forbid(
    ["tests/e2e/**"],
    "^\\.\\./(?!shared/|(\\.\\./)+engine/(testing|built-in)\\.ts$)",
    "A scenario imports the rig from engine/testing.ts and engine/built-in.ts alone.",
  ),
);
