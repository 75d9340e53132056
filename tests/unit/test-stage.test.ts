import { expect, test } from "vitest";
import { testTrigger } from "../../components/test-stage.ts";
import { parseSettings } from "../../lib/settings/index.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();

test("the tests are due again when the contents of an input change", async () => {
  const files = {
    expect: "expected.yaml",
    defaultNodeclass: "class.yaml",
    defaultNodepool: "pool.yaml",
    coreDir: "core/test/suites/regression/suite_test.go",
  };
  const paths = Object.entries(files).map(([name, file]) => [name, scratch.write(file, "one")]);
  const settings = parseSettings({ ...Object.fromEntries(paths), coreDir: "core" }, scratch.path());
  const seen = [testTrigger(settings, {})];

  for (const file of [...Object.values(files), "core/.git/index"]) {
    scratch.write(file, "two");
    seen.push(testTrigger(settings, {}));
  }

  expect(new Set(seen).size).toBe(5);
  expect(seen.at(-1)).toBe(seen.at(-2));
});
