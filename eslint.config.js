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
      `^(\\.\\./)+(${folders.filter((each) => ![folder, ...allowed].includes(each)).join("|")})/`,
      `${folder}/ may import only ${[folder, ...allowed].join("/, ")}/.`,
    ),
  ),
  forbid(
    ["tests/e2e/**"],
    "^\\.\\./(?!(\\.\\./)+engine/testing\\.ts$)",
    "A scenario imports the rig from engine/testing.ts alone.",
  ),
);
