import { expect, test } from "vitest";
import { parseSettings } from "../../lib/settings/index.ts";
import { suiteCrds } from "../../lib/toolchain/suite.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();

test.each(["dra", "DRA"])("the suite %s is refused with the settings", async (suite) => {
  expect(await refusal(() => parseSettings({ suite }, "/"))).toContain("DRA driver");
});

test("a suite that cannot run is not offered", async () => {
  for (const suite of ["dra", "performance", "regression"])
    scratch.write(`core/test/suites/${suite}/suite_test.go`, "");
  const settings = parseSettings({ coreDir: scratch.path("core"), suite: "typo" }, "/");

  expect(await refusal(() => suiteCrds(settings, {}))).toContain("from: performance, regression.");
});
