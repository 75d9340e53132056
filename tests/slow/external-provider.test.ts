import { expect, onTestFinished, test } from "vitest";
import { programPath } from "../../lib/toolchain/programs.ts";
import { modules } from "../../lib/toolchain/versions.ts";
import { useHome } from "../live/support/home.ts";

const home = useHome();
const spec = ["test", "core", "--focus=should create a standard NodeClaim$"];

test("a provider that the user starts is tested once it runs, and missed until then", async () => {
  const { all } = await home.ends(0, ["up", "--provider=external"]);
  const { providerEnv } = home.folder();
  expect(all).toContain(providerEnv);
  const { report } = await home.ends(3, spec);
  expect(report.tests[0].reason).toContain("Start the provider");
  expect(report.subject.warnings.join()).toContain("give --core-version");

  const script = 'set -a; . "$1"; exec "$2"';
  const provider = home.exec("sh", [
    "-c",
    script,
    "sh",
    providerEnv,
    programPath("reference-provider"),
  ]);
  onTestFinished(async () => void (provider.kill(), await provider));

  const passed = await home.ends(0, [...spec, `--core-version=${modules.karpenter.version}`]);
  expect(passed.report.subject.warnings.join()).not.toContain("give --core-version");
});
