import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Daemons } from "../../lib/host/daemons.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { providerCheckout } from "./support/checkout.ts";
import { patiently } from "./support/fixtures.ts";
import { reportIn, useHome } from "./support/home.ts";

const home = useHome();

test("a provider that exits at once fails the run with its last words", async () => {
  const { path, binary } = await providerCheckout(home.path("exits"));
  writeFileSync(binary, "#!/bin/sh\necho 'error: no credentials for the cloud' >&2\nexit 1\n");

  const { all, report } = await home.ends(1, ["run", "--provider", path]);

  expect(all).toContain("provider exited as it started: error: no credentials for the cloud");
  expect(report).toMatchObject({ verdict: "fail", subject: { name: "exits" }, tests: [] });
  home.expectNothingLeft();
});

test("SIGKILL during up leaves no earlier pass, and one destroy removes the rest", async () => {
  const out = new OutFolder("dev", home.path("out"));
  out.check();
  out.write("report.json", JSON.stringify({ formatVersion: 1, verdict: "pass" }));
  const child = home.rig(["run", "--stack=dev", "--tests=scale", "--out=out"]);
  await patiently(() => new Daemons(home.folder()).running("workload-apiserver")).toBeDefined();

  child.kill("SIGKILL");
  await once(child, "exit");

  expect(reportIn(home.path("out"))).toMatchObject({
    verdict: "error",
    error: "The update did not finish.",
  });
  await home.succeeds(["destroy"]);
  home.expectNothingLeft();
});
