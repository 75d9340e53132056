import js from "@eslint/js";
import tseslint from "typescript-eslint";

/** Imports run one way. Scripts and scenarios know a stack only through its description. */
function mayNotImport(files, folders) {
  const patterns = folders.map((folder) => ({ regex: `^(\\.\\./)+${folder}/` }));
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default tseslint.config(
  { ignores: ["out", "types"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["{bench,components,lib,scripts,stacks,tests/e2e}/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  mayNotImport(["lib/**"], ["components", "scripts", "stacks", "tests"]),
  mayNotImport(["components/**"], ["scripts", "stacks", "tests"]),
  mayNotImport(["scripts/**", "tests/e2e/**"], ["components", "stacks"]),
);
