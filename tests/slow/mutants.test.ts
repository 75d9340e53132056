import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../../lib/paths.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();

test("the mutants' script runs one, and names the check that caught it", async () => {
  const script = [
    "--import",
    import.meta.resolve("tsx"),
    join(projectRoot, "scripts", "mutants.ts"),
  ];

  const { exitCode, all, stdout } = await home.exec(process.execPath, [
    ...script,
    "--skip-specs-alone",
    "exits",
  ]);

  expect(exitCode, all).toBe(0);
  expect(stdout).toMatch(/\| exits \| caught \| yes \| controller-crash \(exited\) \| \d+ \|/);
  home.expectNothingLeft();
});
